import { clean } from "../../api/clean.ts";
import { EXIT, type Invocation } from "../command.ts";

export async function run({ call, terminal }: Invocation): Promise<number> {
  const cleaned = await clean(call);
  const { removed, in_use, bytes } = cleaned;
  const freed = `Freed ${(bytes / 1e6).toFixed(1)} MB of caches, snapshots and checkouts. The ledger is untouched.`;
  const kept = in_use.map((folder) => `Kept ${folder}: a run is using it.`);
  terminal.printText([removed.length > 0 ? freed : "There was nothing to clean.", ...kept].join("\n"));
  terminal.json(cleaned);
  return EXIT.passed;
}
