import { plainTitle } from "../../../base/markdown/query.ts";
import { escapeInId } from "../../../repo/git/claims.ts";
import { findTitledCriteria } from "../../../specs/blocks.ts";
import { parseWithLooseBullets } from "../../../specs/bullets.ts";
import { isCriteriaTitle } from "../../../specs/titles.ts";
import type { Criterion } from "../../../verify/deciding/criterion.ts";
import { withCommands } from "../../named-commands.ts";

const FIRST_TITLES = /^(?:acceptance criteria|exit criteria|done when)$/;

/** The exit criteria of a spec or plan: what stands under a heading or a bold label that names them. */
export function documentCriteria(text: string, file: string): Criterion[] {
  const document = parseWithLooseBullets(text, file, { allowUnclosed: true });
  // Ids count from the top. Rows and other titles come last, so that the ids of release 0.1 mean what they did.
  const first = findTitledCriteria(document, (title) => FIRST_TITLES.test(plainTitle(title))).filter(
    ({ kind }) => kind !== "row",
  );
  const numbered = new Set(first.map(({ line }) => line));
  const others = findTitledCriteria(document, isCriteriaTitle).filter(({ line }) => !numbered.has(line));
  return [...first, ...others].map(({ text: words, line }, index) =>
    withCommands({ id: `${escapeInId(file)}#ac:${index + 1}`, text: words, location: `${file}:${line}` }),
  );
}
