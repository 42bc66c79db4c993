import path from "node:path";
import { unique } from "../../base/collections.ts";
import { proofLanguage } from "../../toolchains/source/paths.ts";
import type { FileTrace } from "../../toolchains/trace.ts";
import { readFile, Script } from "../../toolchains/tracing/source-maps.ts";
import { readFunctions, type SourceFunction } from "./functions.ts";
import type { NumberedFunction } from "./instrument.ts";

export interface BuiltCopies {
  functions: NumberedFunction[];
  /** The text of each file that holds one, by its path from the root. */
  texts: Map<string, string>;
}

/**
 * Finds these functions in the build output that the tests load, by its source maps. Editing them there spares a
 * build, which often takes longer than the tests. Undefined when one cannot be told, so that a build is needed.
 */
export async function findBuiltCopies(
  root: string,
  traces: readonly (FileTrace | undefined)[],
  functions: readonly NumberedFunction[],
): Promise<BuiltCopies | undefined> {
  const copies: BuiltCopies = { functions: [], texts: new Map() };
  for (const file of unique(traces.flatMap((trace) => trace?.built ?? [])).filter(proofLanguage)) {
    const script = new Script(path.join(root, file), readFile(path.join(root, file)) ?? "");
    const sources = script.sources.map((source) => path.relative(root, source));
    if (sources.length === 0) return undefined;
    const wanted = functions.filter(([, original]) => sources.includes(original.file));
    if (wanted.length === 0) continue;
    const built = await readFunctions(file, script.text);
    for (const [id, original] of wanted) {
      const [copy, rival] = built.filter((each) => isCopy(root, script, each, original));
      if (!copy?.guard || rival) return undefined;
      // The source's types tell the better default.
      copies.functions.push([id, { ...copy, fallback: original.fallback }]);
    }
    copies.texts.set(file, script.text);
  }
  return copies;
}

function isCopy(root: string, script: Script, built: SourceFunction, original: SourceFunction): boolean {
  const origin = built.name === original.name ? script.findOrigin(script.positionAt(built.start)) : undefined;
  if (origin?.file !== path.join(root, original.file)) return false;
  return original.line <= origin.line + 1 && origin.line + 1 <= original.bodyLine;
}
