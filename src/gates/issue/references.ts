import path from "node:path";
import { mapInTurn, stringsIn, unique } from "../../base/collections.ts";
import { readText } from "../../base/files.ts";
import { parseMarkdown } from "../../base/markdown/document.ts";
import { frontMatterOf } from "../../base/markdown/front-matter.ts";
import { codeSpans } from "../../base/markdown/query.ts";
import { oneLine } from "../../base/text.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import type { Project } from "../../repo/project.ts";
import { isTestOnly } from "../../toolchains/source/paths.ts";
import { tddMissing, tddNotAccepted } from "./aborts.ts";
import { SENSITIVE_FILE } from "./change.ts";
import { documentBody, type Issue } from "./docket.ts";

/** A design document: a path, or the id of a document in Docket. */
export interface Reference {
  name: string;
  text: string;
}

const NAMED = /\bdocs\/(?:tdd|ux|spec)\/[\p{L}\p{M}\p{N}_./+@-]{1,200}\.md\b/gu;
const SPEC_FILE = /^docs\/(?:ux|spec)\/.+\.md$/;
const USER_FACING =
  /\.(?:html?|s?css|less|[jt]sx|vue|svelte|erb|hbs)$|(?:^|\/)(?:ui|views?|pages?|components?|templates?)\//i;
const AREAS: Record<string, Pick<RegExp, "test">> = {
  testing: { test: isTestOnly },
  security: SENSITIVE_FILE,
  performance: /perf|bench|cache|query|hot/i,
  operations: /docker|deploy|^\.github\/|\.tf$/i,
};

/** The TDDs that the text or an issue's links name, each of which must be accepted, and the other documents named. */
export async function namedReferences(
  project: Project,
  snapshot: Snapshot,
  texts: readonly string[],
  issues: readonly Issue[],
): Promise<Reference[]> {
  const files = await mapInTurn(unique(texts.flatMap(pathsIn)), async (name) => {
    // Teams often keep design documents out of git.
    const text = (await snapshot.read(name)) ?? readText(project.root, name);
    if (/^docs\/tdd\/(?!adr\/)/.test(name)) {
      if (text === undefined) throw tddMissing(name);
      assertAccepted(name, stringsIn(frontMatterOf(parseMarkdown(text, name, { allowUnclosed: true })).status)[0]);
    }
    return text === undefined ? [] : [{ name, text }];
  });
  const linked = issues.flatMap(({ docs }) => docs).filter(({ type }) => type.toLowerCase() === "tdd");
  const documents = await mapInTurn(linked, async ({ id, status }) => {
    assertAccepted(id, status);
    return { name: id, text: (await documentBody(project, id)) ?? "Docket did not give this document's text." };
  });
  return [...files.flat(), ...documents];
}

/** The UX and project specs whose names match the changed areas or the title. */
export async function relatedReferences(
  snapshot: Snapshot,
  changed: readonly string[],
  title: string,
): Promise<Reference[]> {
  const code = changed.filter((file) => !SPEC_FILE.test(file));
  const words = new Set(wordsOf([title, ...code].join(" ")));
  const isRelated = (file: string): boolean => {
    const stem = path.posix.basename(file, ".md").toLowerCase();
    const area = file.startsWith("docs/ux/") ? USER_FACING : Object.hasOwn(AREAS, stem) ? AREAS[stem] : undefined;
    return wordsOf(stem).some((word) => words.has(word)) || code.some((each) => area?.test(each));
  };
  const names = [...(await snapshot.files()).keys()].filter((file) => SPEC_FILE.test(file) && isRelated(file));
  return mapInTurn(names, async (name) => ({ name, text: (await snapshot.read(name)) ?? "" }));
}

function assertAccepted(name: string, status: string | undefined): void {
  const given = oneLine(status ?? "");
  if (given.toLowerCase() !== "accepted") throw tddNotAccepted(name, given || "none");
}

function pathsIn(text: string): string[] {
  // Only a code span shows where a path with spaces ends.
  const spaced = codeSpans(text).flatMap(({ code }) => /^docs\/(?:tdd|ux|spec)\/[^<>*{}]+?\.md\b/.exec(code) ?? []);
  return [...(text.match(NAMED) ?? []), ...spaced].map((file) => path.posix.normalize(file));
}

function wordsOf(text: string): string[] {
  return (text.toLowerCase().match(/\p{L}{3,}/gu) ?? [])
    .map((word) => word.replace(/s$/, ""))
    .filter((word) => !/^(?:and|the|for|src|doc|spec|readme|index)$/.test(word));
}
