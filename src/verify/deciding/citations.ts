import { unique } from "../../base/collections.ts";
import { unlessRefused } from "../../base/errors.ts";
import { oneLine, truncate } from "../../base/text.ts";
import type { Evidence } from "../../generated/receipt.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";

export const MOST_CITATIONS = 50;
const MOST_WORDS = 80;
const COMMIT = /^[0-9a-f]{7,64}$/;
const LINES = /(?::|#L)(\d+)(?:[-–:,]L?\d+)*$/;

/** Looks each citation up in the snapshot. `location` is then the file (and line) that it names, if it names one. */
export async function resolveCitations(snapshot: Snapshot, citations: readonly string[]): Promise<Evidence[]> {
  const evidence: Evidence[] = [];
  for (const text of unique(citations.map(oneLine)).filter(Boolean).slice(0, MOST_CITATIONS)) {
    const location = await citedFile(snapshot, text);
    const resolved = location !== undefined || (await citedCommit(snapshot, text)) !== undefined;
    evidence.push({ kind: "citation", ref: truncate(text, 400), resolved, location });
  }
  return evidence;
}

async function citedFile(snapshot: Snapshot, citation: string): Promise<string | undefined> {
  const files = await snapshot.projectFiles();
  for (const { file, line } of placesIn(citation)) {
    if (!files.has(file)) continue;
    if (line === undefined) return file;
    const text = await unlessRefused(() => snapshot.read(file));
    const lineCount = text?.replace(/\n$/, "").split("\n").length ?? 0;
    return Number(line) >= 1 && Number(line) <= lineCount ? `${file}:${line}` : undefined;
  }
  return undefined;
}

/** Every file that a citation may mean: all that it lists, whatever their lines, by folder or by the end of a path. */
export async function filesMeantBy(snapshot: Snapshot, citation: string): Promise<string[]> {
  const files = await snapshot.projectFiles();
  const names = unique(placesIn(citation).map(({ file }) => file));
  const inexact = names
    .filter((name) => !files.has(name) && !/\s/.test(name) && (name === citation || /[./]/.test(name)))
    .map((name) => `/${name.replace(/\/\**$/, "")}/`);
  // The second test finds the submodule that holds a cited file.
  const isMeant = (file: string): boolean =>
    inexact.some((name) => `/${file}/`.includes(name) || name.startsWith(`/${file}/`));
  return [...names.filter((name) => files.has(name)), ...(inexact.length > 0 ? [...files.keys()].filter(isMeant) : [])];
}

/** What may be a path in a citation, the likeliest first. A path may hold spaces, and prose may follow it. */
function placesIn(citation: string): { file: string; line?: string }[] {
  return [citation, citation.replace(/(:\d+)\D.*$/, "$1"), ...wordsOf(citation)].map((candidate) => ({
    line: LINES.exec(candidate)?.[1],
    file: candidate
      .replace(LINES, "")
      .replace(/^[0-9a-f]{7,64}:|^\.\//, "")
      .replace(/(?<=\.\w+)(?:::?|#)[A-Za-z_].*$/, ""),
  }));
}

/** The commit in the snapshot's history that a citation names. */
export async function citedCommit(snapshot: Snapshot, citation: string): Promise<string | undefined> {
  const word = wordsOf(citation).find((candidate) => COMMIT.test(candidate));
  const commit = word && (await snapshot.git.resolveCommit(word));
  return commit && (await snapshot.git.isAncestor(commit, snapshot.commit)) ? commit : undefined;
}

function wordsOf(citation: string): string[] {
  return citation.split(/[\s`'"(),;]+/, MOST_WORDS).map((word) => word.replace(/[.:]$/, ""));
}
