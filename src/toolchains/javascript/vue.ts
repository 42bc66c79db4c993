import path from "node:path";
import { sha256 } from "../../base/digest.ts";
import { type Insertion, type SourceFunction, wrap } from "../proof-language.ts";
import { readRuntime } from "./proof.ts";

// A Vue template sees only a few globals. `Math` is one of them, so the guards are reached through it.

const SCRIPT = /^(<script\b(?:"[^"]*"|[^">])*>)([\s\S]*?)<\/script>/dgm;
const TEMPLATE = /^<template>([\s\S]*)<\/template>/dm;
const CONDITION = /\sv-(?:if|else-if|show)="([^"]+)"/dg;

/** A component's scripts at their own offsets, with all else blanked out. */
export function keepScripts(text: string): string {
  let kept = text.replace(/[^\n]/g, " ");
  for (const { 2: code = "", indices } of text.matchAll(SCRIPT)) {
    const [start, end] = indices?.[2] ?? [0, 0];
    kept = kept.slice(0, start) + code + kept.slice(end);
  }
  return kept;
}

/** The component as one function, whose result is what its template renders. */
export function readComponent(file: string, text: string): SourceFunction {
  const [start, end] = TEMPLATE.exec(text)?.indices?.[1] ?? [0, 0];
  const conditions = [...text.slice(0, end).matchAll(CONDITION)].map(({ indices }) => {
    const [from, to] = indices?.[1] ?? [0, 0];
    return { start: from, end: to, governs: text.slice(from, text.indexOf("</", to)), prefix: "Math." };
  });
  const guard = (id: number): Insertion[] =>
    wrap(
      { start, end },
      `<template v-if="Math.verdictRun(${id}, [], undefined, () => false, () => true)">`,
      "</template><template v-else>broken</template>",
    );
  return {
    file,
    name: path.parse(file).name,
    start: 0,
    end: text.length,
    line: 1,
    bodyLine: 1,
    endLine: text.split("\n").length,
    source: text,
    digest: sha256(text),
    parameters: [],
    unusedParameters: [],
    returnsValue: true,
    conditions,
    guard: end > start ? guard : undefined,
  };
}

/** Adds the guards' code to the script that runs when the component is loaded, or as a new such script. */
export function supportComponent(text: string, folder: string): Insertion {
  const scripts = [...text.matchAll(SCRIPT)];
  const runtime = `${readRuntime(folder, false)}\nObject.assign(Math, { verdictRun, verdictCondition });\n`;
  const end = scripts.find(([, tag = ""]) => !/\ssetup\b/.test(tag))?.indices?.[2]?.[1];
  const language = /\slang="\w+"/.exec(scripts[0]?.[1] ?? "")?.[0] ?? "";
  return end ? { start: end, text: runtime } : { start: text.length, text: `\n<script${language}>${runtime}</script>` };
}
