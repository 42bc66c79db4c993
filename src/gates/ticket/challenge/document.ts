import { join, posix } from "node:path";
import { readText, replaceFile } from "../../../base/files.ts";
import { parseMarkdown } from "../../../base/markdown/document.ts";
import { bodyOf, codeSpans, fieldsOf, holdsLine, plainTitle } from "../../../base/markdown/query.ts";
import { withTempFolder } from "../../../base/temp.ts";
import type { Snapshot } from "../../../repo/git/snapshot.ts";
import type { Project } from "../../../repo/project.ts";
import { readDocument } from "../guidance.ts";

/** A spec or plan, with the operator's request taken out of its text. */
export interface ChallengedDocument {
  path: string;
  type: "spec" | "plan";
  text: string;
  request: string | undefined;
  /** The spec that a plan names. */
  specPath: string | undefined;
}

/** The document, and for a plan its spec, if that exists. */
export function readChallenged(
  project: Project,
  file: string,
): { document: ChallengedDocument; spec?: ChallengedDocument } {
  const document = parseChallenged(readDocument(project, file), file);
  const { specPath } = document;
  const text = specPath && readText(project.root, specPath);
  return { document, spec: specPath && text ? parseChallenged(text, specPath) : undefined };
}

function parseChallenged(text: string, path: string): ChallengedDocument {
  const document = parseMarkdown(text, path, { allowUnclosed: true });
  const requests = document.headings.filter(({ title }) => /^original request\b/.test(plainTitle(title)));
  const hasTasks = document.headings.some(({ title }) => /^task \d/.test(plainTitle(title)));
  const isPlan = /(^|\/)plans\/|\bplan\.md$/i.test(path) || (hasTasks && !/(^|\/)specs\//.test(path));
  const named = isPlan ? fieldsOf(document).find(({ key }) => key === "spec")?.value : undefined;
  return {
    path,
    type: isPlan ? "plan" : "spec",
    // Blanked and not removed, so that the judge's line numbers are the file's.
    text: document.lines
      .map((line, index) => (requests.some((span) => holdsLine(span, index + 1)) ? "" : line))
      .join("\n"),
    request: requests.map((section) => bodyOf(document, section)).join("\n\n") || undefined,
    specPath: named && posix.normalize(codeSpans(named)[0]?.code ?? named),
  };
}

/** The snapshot as pass 1 may see it: an agent that opens the document must not find the request there either. */
export async function withoutRequest(
  project: Project,
  snapshot: Snapshot,
  documents: readonly ChallengedDocument[],
): Promise<Snapshot> {
  const blanked = documents.filter(({ request }) => request !== undefined);
  if (blanked.length === 0 || project.settings.checkout?.in_place) return snapshot;
  const files = blanked.map(({ path }) => path);
  return withTempFolder("blind", (folder) => {
    for (const { path, text } of blanked) replaceFile(join(folder, path), text);
    return project.snapshots.overlay(snapshot, folder, files);
  });
}
