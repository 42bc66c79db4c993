import { groupBy } from "../../base/collections.ts";
import type { Insertion, SourceFunction } from "../../toolchains/proof-language.ts";
import { readSyntax } from "../../toolchains/source/grammars.ts";
import { proofLanguage } from "../../toolchains/source/paths.ts";

/** An edit of one file's text. */
export interface TextEdit extends Insertion {
  file: string;
}

/** A function, with the number by which a break is switched on in it. */
export type NumberedFunction = readonly [id: number, SourceFunction];

export interface Instrumenting {
  functions: readonly NumberedFunction[];
  /** Where the guards read the plan, and note that they were reached. */
  folder: string;
  read(file: string): Promise<string>;
  /** An edit that is made as well. */
  also?: TextEdit;
}

/** The files to write so that each function can be broken at run time, by a path from the root or an absolute one. */
export async function instrument({ functions, folder, read, also }: Instrumenting): Promise<Map<string, string>> {
  const written = new Map<string, string>();
  for (const [file, own] of groupBy(functions, ([, { file }]) => file)) {
    const text = await read(file);
    const language = await proofLanguage(file)?.load();
    const support = await readSyntax(file, text, (root) => language?.support(file, root, folder));
    const guards = own.flatMap(([id, { guard, fallback }]) => guard?.(id, fallback) ?? []);
    const [top, ...rest] = support?.insertions ?? [];
    const edits = also?.file === file ? [also] : [];
    written.set(file, applyInsertions(text, [...(top ? [top] : []), ...guards, ...edits, ...rest]));
    for (const [path, content] of Object.entries(support?.files ?? {})) written.set(path, content);
  }
  return written;
}

/** Insertions at one offset keep their order. */
export function applyInsertions(text: string, insertions: readonly Insertion[]): string {
  let [result, offset] = ["", 0];
  for (const { start, end = start, text: added } of insertions.toSorted((a, b) => a.start - b.start)) {
    result += text.slice(offset, start) + added;
    offset = Math.max(offset, end);
  }
  return result + text.slice(offset);
}
