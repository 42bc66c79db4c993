import { type Packed, pack } from "../../api/pack.ts";
import { Refusal } from "../../base/errors.ts";
import { plural } from "../../base/text.ts";
import { EXIT, type Invocation } from "../command.ts";

export async function run({ words, call, terminal }: Invocation): Promise<number> {
  if (words[0] !== "pack") throw new Refusal("USAGE", 'Usage: verdict ledger pack. See "verdict ledger --help".');
  const packed = await pack(call);
  terminal.print(
    packed.receipts > 0 ? summary(packed) : "Nothing to pack: only each subject's newest receipt is loose.",
  );
  terminal.json(packed);
  return EXIT.passed;
}

function summary({ receipts, evidence, packs, bytes_before, bytes_after }: Packed): string {
  const size = (bytes: number): string => `${Math.ceil(bytes / 1000).toLocaleString("en")} kB`;
  return [
    `Packed ${plural(receipts, "receipt")} and ${plural(evidence, "evidence file")}: ${size(bytes_before)} became ${size(bytes_after)}.`,
    ...packs.map((file) => `  ${file}`),
    'If you commit the ledger, run "git add receipts", so that the pack goes in with the removals.',
  ].join("\n");
}
