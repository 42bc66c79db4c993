import { unique } from "../base/collections.ts";
import { orRefusal } from "../base/errors.ts";
import { oneLine, truncate } from "../base/text.ts";
import type { Evidence } from "../generated/receipt.ts";
import type { Pin } from "../git/pin.ts";

const MOST_CITATIONS = 50;
const MOST_WORDS = 40;
const COMMIT = /^[0-9a-f]{7,64}$/;
const LINES = /(?::|#L)(\d+)(?:[-–:,]L?\d+)*$/;

/** Looks each citation up in the pin. `location` is then the file (and line) that it names, if it names one. */
export async function resolveCitations(pin: Pin, citations: readonly string[], folder?: string): Promise<Evidence[]> {
  const evidence: Evidence[] = [];
  for (const citation of unique(citations.map(oneLine)).filter(Boolean).slice(0, MOST_CITATIONS)) {
    const text = folder ? citation.replaceAll(`${folder}/`, "") : citation;
    const location = await citedFile(pin, text);
    const resolved = location !== undefined || (await citedCommit(pin, text)) !== undefined;
    evidence.push({ kind: "citation", ref: truncate(text, 400), resolved, location });
  }
  return evidence;
}

async function citedFile(pin: Pin, citation: string): Promise<string | undefined> {
  const files = await pin.files();
  // A path may hold spaces, and prose may follow it.
  for (const candidate of [citation, citation.replace(/(:\d+)\D.*$/, "$1"), ...wordsOf(citation)]) {
    const line = LINES.exec(candidate)?.[1];
    const file = candidate
      .replace(LINES, "")
      .replace(/^[0-9a-f]{7,64}:|^\.\//, "")
      .replace(/(?<=\.\w+)(?:::?|#)[A-Za-z_].*$/, "");
    if (!files.has(file)) continue;
    if (line === undefined) return file;
    const text = await orRefusal(() => pin.read(file));
    const lineCount = typeof text === "string" ? text.replace(/\n$/, "").split("\n").length : 0;
    return Number(line) >= 1 && Number(line) <= lineCount ? `${file}:${line}` : undefined;
  }
  return undefined;
}

/** The commit in the pin's history that a citation names. */
export async function citedCommit(pin: Pin, citation: string): Promise<string | undefined> {
  const word = wordsOf(citation).find((candidate) => COMMIT.test(candidate));
  const commit = word && (await pin.git.resolveCommit(word));
  return commit && (await pin.git.isAncestor(commit, pin.commit)) ? commit : undefined;
}

function wordsOf(citation: string): string[] {
  return citation.split(/[\s`'"(),;]+/, MOST_WORDS).map((word) => word.replace(/[.:]$/, ""));
}
