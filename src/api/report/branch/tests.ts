import { groupBy, unique } from "../../../base/collections.ts";
import { type Comparison, readOrEmpty } from "../../../repo/comparison.ts";
import type { Snapshot } from "../../../repo/git/snapshot.ts";
import { type Binding, bodyDigest, testPlace } from "../../../specs/bindings/binding.ts";
import { TestSources } from "../../../specs/bindings/sources.ts";
import { ANY } from "../../../toolchains/source/declarations.ts";
import type { Change } from "../../../verify/change/change.ts";
import { boundBefore, boundNow } from "../../../verify/change/criteria.ts";

/** The start of a group, a line comment, or only closing brackets. */
const HARMLESS_LINE = /^(?:(?:test\.)?describe\(|\/\/|#(?![[!])|[)}\];,]*$)/;

export interface ChangedTest {
  title: string;
  change: "removed or unbound" | "edited" | "code around it edited";
  criteria: string[];
  location: string;
}

/** The tests that were bound at the base, and that the work edited, removed or unbound, as `done` sees them. */
export async function changedTests(work: Change): Promise<ChangedTest[]> {
  const rows: ChangedTest[] = [];
  for (const pair of work.criteria) {
    const before = boundBefore(pair);
    const now = pair.after ? boundNow(pair.after) : [];
    const titles = new Set(before.map(titleOf));
    for (const binding of before) {
      // A test that was there before under its own title is not this one, renamed.
      const candidates = now.filter((each) => titleOf(each) === titleOf(binding) || !titles.has(titleOf(each)));
      const found = await findChange(work, binding, candidates);
      if (found) rows.push({ title: titleOf(binding), ...found, criteria: [pair.before.id] });
    }
  }
  return [...groupBy(rows, ({ title, change, location }) => `${change} ${location} ${title}`).values()]
    .flatMap((same) => (same[0] ? { ...same[0], criteria: unique(same.flatMap(({ criteria }) => criteria)) } : []))
    .sort((a, b) => Number(a.change === "code around it edited") - Number(b.change === "code around it edited"));
}

async function findChange(
  work: Comparison,
  before: Binding,
  now: readonly Binding[],
): Promise<Pick<ChangedTest, "change" | "location"> | undefined> {
  const old = before.test;
  if (!old?.declaration) return undefined;
  const namesake = now.find(({ target }) => target === before.target);
  const hasSameBody = ({ test }: Binding): boolean => bodyDigest(test?.declaration) === bodyDigest(old.declaration);
  const heir = (namesake ?? now.find(hasSameBody) ?? now.find((each) => titleOf(each) === titleOf(before)))?.test;
  if (!heir) return { change: "removed or unbound", location: testPlace(old) };
  const location = testPlace(heir);
  if (bodyDigest(heir.declaration) !== bodyDigest(old.declaration)) return { change: "edited", location };
  const isFileEdited = heir.file === old.file && work.files.some(({ path }) => path === old.file);
  if (!isFileEdited || (await keepsSurroundings(work, old.file))) return undefined;
  return { change: "code around it edited", location };
}

function titleOf({ test, target }: Binding): string {
  return test?.declaration?.title.replaceAll(ANY, "…") ?? target;
}

/** Whether a test file is the same outside its tests. Even one new line there can mock or skip. */
async function keepsSurroundings({ base, head }: Comparison, file: string): Promise<boolean> {
  return (await codeOutsideTests(base, file)) === (await codeOutsideTests(head, file));
}

async function codeOutsideTests(snapshot: Snapshot, file: string): Promise<string> {
  const [parsed] = await TestSources.open(snapshot).parse([file]);
  const text = await readOrEmpty(snapshot, file);
  let [outside, offset] = ["", 0];
  for (const { start, end } of parsed?.declarations.filter(({ isGroup }) => !isGroup) ?? []) {
    outside += text.slice(offset, Math.max(offset, start));
    offset = Math.max(offset, end);
  }
  const lines = (outside + text.slice(offset)).split("\n").map((line) => line.trim());
  return lines.filter((line) => !HARMLESS_LINE.test(line)).join("\n");
}
