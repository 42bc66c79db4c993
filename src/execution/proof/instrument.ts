import { groupBy } from "../../base/collections.ts";
import { type Insertion, type SourceFunction, wrap } from "../../toolchains/proof-language.ts";
import { readSyntax } from "../../toolchains/source/grammars.ts";
import { proofLanguage } from "../../toolchains/source/paths.ts";
import { isComponent } from "./functions.ts";

/** A function, with the number by which a break is switched on in it. */
export type NumberedFunction = readonly [id: number, SourceFunction];

export interface Instrumenting {
  functions: readonly NumberedFunction[];
  /** Where the guards read the plan, and note that they were reached. */
  folder: string;
  read(file: string): Promise<string>;
  /** Whether the edited source goes through the project's build. */
  mustBuild: boolean;
}

/** The files to write so that each function can be broken at run time, by a path from the root or an absolute one. */
export async function instrument({ functions, folder, read, mustBuild }: Instrumenting): Promise<Map<string, string>> {
  const written = new Map<string, string>();
  for (const [file, own] of groupBy(functions, ([, { file }]) => file)) {
    const text = await read(file);
    const language = await proofLanguage(isComponent(file) ? "script.ts" : file)?.load();
    if (!language) continue;
    const support = isComponent(file)
      ? { insertions: [(await import("../../toolchains/javascript/vue.ts")).supportComponent(text, folder)], files: {} }
      : await readSyntax(file, text, (root) => language.support(file, root, folder));
    // A wrapped condition narrows no type, which could fail a build that checks them.
    const canFlip = !mustBuild || !/\.[cm]?tsx?$/.test(file);
    const guards = own.flatMap(([id, { guard, fallback, conditions }]) => [
      ...(guard?.(id, fallback) ?? []),
      ...(canFlip ? conditions : []).flatMap((each, index) => {
        const [before, after] = language.flip(id, index);
        return wrap(each, ` ${each.prefix ?? ""}${before}`, after);
      }),
    ]);
    written.set(file, applyInsertions(text, [...support.insertions, ...guards]));
    for (const [path, content] of Object.entries(support.files)) written.set(path, content);
  }
  return written;
}

function applyInsertions(text: string, insertions: readonly Insertion[]): string {
  let [result, offset] = ["", 0];
  for (const { start, end = start, text: added } of insertions.toSorted(
    (a, b) => a.start - b.start || (a.order ?? 0) - (b.order ?? 0),
  )) {
    result += text.slice(offset, start) + added;
    offset = Math.max(offset, end);
  }
  return result + text.slice(offset);
}
