import type { Decision } from "../generated/receipt.ts";
import { compress, decompress } from "./pack-file.ts";

// While a spec is being adopted, nearly all of its receipt is criteria that nothing decides. They only repeat the spec,
// so they are stored compressed. Whatever a run observed stays plain text, for reviewers and for secret scanners.

const MOST_LEFT_PLAIN = 10;

type Results = Record<string, unknown>;

export function foldUndecided(results: Results): Results {
  const criteria = results.criteria as Decision[];
  const isUndecided = ({ by, cause, verdict, evidence }: Decision): boolean =>
    by === "none" && (cause === "unbound" || verdict === "unmapped") && evidence.length === 0;
  const placed = [...criteria.entries()].filter(([, decision]) => isUndecided(decision));
  if (placed.length <= MOST_LEFT_PLAIN) return results;
  const bytes = compress(Buffer.from(JSON.stringify(placed)));
  return { ...results, criteria: criteria.filter((each) => !isUndecided(each)), $undecided: bytes.toString("base64") };
}

export function unfoldUndecided({ $undecided: folded, ...results }: Results): Results {
  if (folded === undefined) return results;
  try {
    const bytes = decompress(Buffer.from(String(folded), "base64"));
    const criteria = [...(results.criteria as Decision[])];
    for (const [index, decision] of JSON.parse(bytes.toString())) criteria.splice(index, 0, decision);
    return { ...results, criteria };
  } catch {
    throw new Error("the list of undecided criteria is damaged");
  }
}
