import { Refusal } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import type { Span } from "../../base/markdown/document.ts";
import type { Project } from "../../repo/project.ts";

/** A spec or plan as it is on disk, by its path from the root. */
export function readDocument({ root }: Project, file: string): string {
  const text = readText(root, file);
  if (text === undefined) throw new Refusal("NO_DOCUMENT", `${file} does not exist. Name a spec or a plan.`);
  if (text.trim() === "") throw new Refusal("EMPTY_DOCUMENT", `${file} is empty. Name a spec or a plan.`);
  return text;
}

export function holdsLine(span: Span, line: number): boolean {
  return line >= span.line && line <= span.end;
}
