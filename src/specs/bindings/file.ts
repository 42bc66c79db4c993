import { compareText, isRecord, remember } from "../../base/collections.ts";
import { Refusal } from "../../base/errors.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";

export const BINDINGS_FILE = "verdict.bindings.yaml";

/** A digest that ends in this was shared with another criterion or test when it was written, so it identifies none. */
export const SHARED = "+";

/** One criterion's entry in the bindings file. A person may leave the digests out. */
export interface Entry {
  id: string;
  words?: string;
  tests: EntryTest[];
}

export interface EntryTest {
  id: string;
  digest?: string;
}

const HEADER = `# Which tests decide which criteria. Change it with "verdict bind".
# The digests tell when a criterion was reworded, and where a test has moved.
`;
const FORM = 'Each criterion id takes "tests:" with a list of test ids; "verdict bind" writes that for you.';

const CONFLICT = /^<{7} .*\n([\s\S]*?)(?:^\|{7}.*\n[\s\S]*?)?^={7}\n([\s\S]*?)^>{7} .*\n?/gm;

const entriesBySnapshot = new WeakMap<Snapshot, Promise<Entry[]>>();

export function readEntriesAt(snapshot: Snapshot): Promise<Entry[]> {
  return remember(entriesBySnapshot, snapshot, async () => parseEntries(await snapshot.read(BINDINGS_FILE)));
}

export async function parseEntries(text: string | undefined): Promise<Entry[]> {
  if (!text?.trim()) return [];
  const conflict = text.split("\n").findIndex((line) => line.startsWith("<<<<<<< "));
  if (conflict >= 0)
    throw invalid(
      `has a merge conflict at line ${conflict + 1}. Run "verdict bind --fix", which keeps the bindings of both sides.`,
    );
  const { parseYaml } = await import("../../base/yaml.ts");
  // Block by block, as the limits for one YAML document are made for settings, and a merge may repeat a key.
  return text.split(/^(?=[^\s#:-])/m).flatMap((block) => {
    const name = `${BINDINGS_FILE}, in the block that starts with "${block.split("\n", 1)[0]}",`;
    const value = parseYaml(block, name, { strings: true }) || {};
    if (!isRecord(value)) throw invalid(`holds something other than criterion ids. ${FORM}`);
    return Object.entries(value).map(([id, body]) => readEntry(id, body));
  });
}

function readEntry(id: string, body: unknown): Entry {
  const { words, tests, ...others } = isRecord(body) ? body : { tests: body, words: undefined };
  const pairs = isRecord(tests) ? Object.entries(tests) : [tests].flat().map((test) => [test, ""]);
  const isValid = pairs.every(([test, digest]) => typeof digest === "string" && `${test}`.includes("::"));
  if (!id.includes("#") || !isValid || Object.keys(others).length > 0) {
    throw invalid(`has an entry that cannot be read: ${id}. ${FORM}`);
  }
  return {
    id,
    words: typeof words === "string" && words !== "" ? words : undefined,
    tests: pairs.map(([test, digest]) => ({ id: String(test), digest: digest ? String(digest) : undefined })),
  };
}

function invalid(problem: string): Refusal {
  return new Refusal("BAD_BINDINGS", `${BINDINGS_FILE} ${problem}`);
}

/** Sorted, with one line for each criterion. A line stands on its own, so git may keep the lines of both sides of a merge. */
export function formatEntries(entries: readonly Entry[]): string {
  const byId = (a: { id: string }, b: { id: string }): number => compareText(a.id, b.id);
  const quote = (text: string): string => JSON.stringify(text);
  const lines = entries.toSorted(byId).map(({ id, words, tests }) => {
    const listed = tests.toSorted(byId).map((test) => `${quote(test.id)}: ${quote(test.digest ?? "")}`);
    const key = /^[\w.][\w./#-]*$/.test(id) ? id : quote(id);
    return `${key}: { ${words ? `words: ${quote(words)}, ` : ""}tests: { ${listed.join(", ")} } }\n`;
  });
  return `${HEADER}\n${lines.join("")}`;
}

export function hasConflict(text = ""): boolean {
  return /^<{7} /m.test(text);
}

/** The entries of both sides of a conflicted file, without the tests of `ancestor` that either side removed. */
export async function resolveConflict(text: string, ancestor: string | undefined): Promise<Entry[]> {
  const ours = await parseEntries(text.replace(CONFLICT, "$1"));
  const theirs = await parseEntries(text.replace(CONFLICT, "$2"));
  const keyOf = ({ id, words }: Entry, test: EntryTest): string => `${id} ${words} ${test.id}`;
  const keysOf = (entries: Entry[]): Set<string> =>
    new Set(entries.flatMap((entry) => entry.tests.map((test) => keyOf(entry, test))));
  const [old, inOurs, inTheirs] = [keysOf(await parseEntries(ancestor)), keysOf(ours), keysOf(theirs)];
  const isKept = (key: string): boolean => !old.has(key) || (inOurs.has(key) && inTheirs.has(key));
  return [...ours, ...theirs]
    .map((entry) => ({ ...entry, tests: entry.tests.filter((test) => isKept(keyOf(entry, test))) }))
    .filter(({ tests }) => tests.length > 0);
}
