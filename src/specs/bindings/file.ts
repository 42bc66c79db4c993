import { compareText, isRecord, remember } from "../../base/collections.ts";
import { Refusal } from "../../base/errors.ts";
import type { Pin } from "../../repo/git/pin.ts";

export const BINDINGS_FILE = "verdict.bindings.yaml";

/** A digest that ends in this was shared with another criterion or test when it was written, so it identifies none. */
export const SHARED = "+";

/** One criterion's block in the bindings file. A person may leave the digests out. */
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

const entriesByPin = new WeakMap<Pin, Promise<Entry[]>>();

export function pinnedEntries(pin: Pin): Promise<Entry[]> {
  return remember(entriesByPin, pin, async () => parseEntries(await pin.read(BINDINGS_FILE)));
}

export async function parseEntries(text: string | undefined): Promise<Entry[]> {
  if (!text?.trim()) return [];
  const conflict = text.split("\n").findIndex((line) => line.startsWith("<<<<<<< "));
  if (conflict >= 0) throw invalid(`has a merge conflict at line ${conflict + 1}. Keep the blocks of both sides.`);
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

/** Sorted, with a block for each criterion and a line for each test, so that branches merge. */
export async function formatEntries(entries: readonly Entry[]): Promise<string> {
  const { stringify } = await import("yaml");
  const byId = (a: { id: string }, b: { id: string }): number => compareText(a.id, b.id);
  const blocks = entries.toSorted(byId).map(({ id, words, tests }) => {
    const lines = Object.fromEntries(tests.toSorted(byId).map((test) => [test.id, test.digest ?? ""]));
    return stringify({ [id]: { words, tests: lines } }, { lineWidth: 0 });
  });
  return [HEADER, ...blocks].join("\n");
}
