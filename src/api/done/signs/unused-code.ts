import path from "node:path";
import { filterInTurn, flatMapInTurn, unique } from "../../../base/collections.ts";
import { escapeRegExp } from "../../../base/text.ts";
import type { SourceFunction } from "../../../execution/proof/functions.ts";
import type { Doubt, Notes } from "../answer.ts";
import { type Diff, isNew, isProductCode, type PassingClaim, place, reviewFunction } from "./diff.ts";

const GREP = ["grep", "-I", "-n", "-z", "--no-color", "--no-column", "-E"];
const FIRST_NOUN = /^(?:the |an? )?([a-z]{4,})/i;

/**
 * New code that only tests reach may be an export for others, so it is a doubt. It goes to a person when the criterion
 * speaks of other code, which its tests never run.
 */
export async function findUnusedCode(diff: Diff, claims: readonly PassingClaim[]): Promise<Notes> {
  const tested = unique(claims.flatMap(({ changed }) => changed));
  const unused = await filterInTurn(tested, async (each) => (await isNew(diff, each)) && !(await isUsed(diff, each)));
  const doubts = unused.map(
    (each): Doubt => ({ what: "only_tests_reach", at: place(each), why: `Only tests use the new ${each.name}().` }),
  );
  const review = await flatMapInTurn(claims, async (claim) => {
    const [first] = claim.runs;
    if (!first || !claim.runs.every((each) => unused.includes(each))) return [];
    const file = await findNamedFile(diff, claim);
    const why = `The criterion is about ${file}, and its tests run only the new ${first.name}(), which nothing uses.`;
    return file ? [reviewFunction("written_for_test", claim, first, why)] : [];
  });
  return { doubts, review };
}

/** Whether the product names a function anywhere else, or exports all of its module. */
async function isUsed({ work: { head } }: Diff, { name, file, line }: SourceFunction): Promise<boolean> {
  if (!/^[\w$]+$/.test(name)) return true;
  const pattern = `\\b${escapeRegExp(name)}\\b|export \\* .*/${escapeRegExp(path.parse(file).name)}\\b`;
  const { stdout } = await head.git.run([...GREP, pattern, head.commit]);
  const records = stdout.toString().split("\n");
  return records.some((record) => {
    const [user = "", userLine] = record.slice(`${head.commit}:`.length).split("\0");
    return isProductCode(user) && !(user === file && Number(userLine) === line);
  });
}

/** A file of the product that the criterion's first word names, and that its tests do not run. */
async function findNamedFile({ work }: Diff, { outcome, runs }: PassingClaim): Promise<string | undefined> {
  const criterion = outcome.decided.found.criteria.find(({ id }) => id === outcome.decision.id);
  const noun = FIRST_NOUN.exec(criterion?.words ?? criterion?.text ?? "")?.[1]?.toLowerCase();
  if (noun === undefined) return undefined;
  if (runs.some(({ file, name }) => `${file} ${name}`.toLowerCase().includes(noun))) return undefined;
  const files = [...(await work.base.projectFiles()).keys()];
  return files.find((file) => isProductCode(file) && path.parse(file).name.toLowerCase() === noun);
}
