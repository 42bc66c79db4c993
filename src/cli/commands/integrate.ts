import { type IntegrateOptions, integrate } from "../../api/integrate.ts";
import { EXIT, type Invocation } from "../command.ts";

export async function run({ words: [option, spec], call, terminal }: Invocation): Promise<number> {
  // The call refuses any other word.
  const integration = await integrate({ ...call, option: option as IntegrateOptions["option"], spec });
  if (integration.status === "done") terminal.printText(integration.message);
  else terminal.error(integration.message);
  terminal.json(integration);
  return integration.status === "done" ? EXIT.passed : EXIT.failed;
}
