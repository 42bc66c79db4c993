import { emit } from "../../api/emit.ts";
import { EXIT, type Invocation } from "../command.ts";

export async function run({ words: [name = "", ...subjects], call, terminal }: Invocation): Promise<number> {
  const event = await emit({ ...call, name, subjects });
  terminal.printText(`Emitted ${event.name} for ${event.payload.gate} ${event.payload.subject} (${event.uuid}).`);
  terminal.json(event);
  return EXIT.passed;
}
