import { unique } from "../../base/collections.ts";
import { escapeRegExp } from "../../base/text.ts";
import { ownerOf } from "../../repo/git/claims.ts";
import { ANY } from "../../toolchains/source/declarations.ts";
import type { TestFile } from "../../toolchains/source/test-file.ts";
import type { Mention } from "./mentions.ts";
import { localName } from "./names.ts";

// A test can name a criterion in a title that it computes, or in a property that it records. Only a run shows that,
// so the source is searched for where it could happen.

export interface RunNeeds {
  /** By criterion id: test files that may turn out to hold a test of it. */
  files: Map<string, string[]>;
  /** A helper or a data file that names these criteria. Any test could use it, so all of them must run. */
  everything?: string;
}

/** A `#` right after a value, where an id's owner may be filled in. */
export const COMPUTED_OWNER = /(?:\}|%s|["'`])#\w/;
const RECORDS_VALUES = /propert|annotat|\btags?\b|\bmark\./i;

/** Matches text from which one of these ids could be put together: its owner, or a `#` and the start of its name. */
export function idPartsPattern(ids: readonly string[]): RegExp {
  const owners = unique(ids.map(ownerOf)).map(escapeRegExp).join("|");
  const starts = unique(ids.map((id) => /^[a-z]+[:-](?=\d)|^ac:|.*/.exec(localName(id))?.[0] ?? ""));
  const quote = "[\"'`]";
  const afterValue = String.raw`(?:\}|%s|${quote})#(?:${starts.map(escapeRegExp).join("|")})`;
  return new RegExp(`(?:${owners})#|${quote}(?:${owners})${quote}|${afterValue}`);
}

export function runNeeds(
  files: readonly TestFile[],
  mentions: readonly Mention[],
  names: ReadonlyMap<string, string>,
): RunNeeds {
  const pattern = idPartsPattern([...names.keys()]);
  const suspects = files.filter(({ text }) => pattern.test(text));
  const computing = new Set(suspects.filter(computesNames));
  const needed = new Map<string, string[]>();
  for (const [name, id] of names) {
    const found = suspects.filter((file) => computing.has(file) || file.text.includes(name));
    needed.set(id, unique([...(needed.get(id) ?? []), ...found.map(({ path }) => path)]));
  }
  const helper = suspects.find(({ declarations }) => declarations.length === 0)?.path;
  return { files: needed, everything: helper ?? mentions.find(({ text }) => pattern.test(text))?.file };
}

function computesNames({ declarations, text }: TestFile): boolean {
  return declarations.some(({ name }) => name.includes(ANY)) || RECORDS_VALUES.test(text);
}
