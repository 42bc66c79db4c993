import { hasFlag, pipelinesOf, type Stage } from "../../checks/shell.ts";

const QUOTED = /\\.|'[^']*'|"(?:[^"\\]|\\.)*"|\$\([^()]*\)/gs;
const COMPOUND = /(?:^|[;&|\n] *)(?:for|while|until|if|case|set +-\w*[eo])\b|[({]/;
const INERT = /^(?:true|:|echo|printf|pwd|date|sleep|tee)$/;
const FILTERS = /^(?:cat|head|tail|wc|sort|uniq|cut|tr|sed)$/;
const HOUSEKEEPING = /^(?:rm|rmdir|mkdir|cd|kill|pkill|export|unset|cp|mv|touch|chmod|source|\.)$/;

/** Why a command's exit status says little about the work; undefined if it can be trusted to fail. */
export function weaknessOf(command: string): string | undefined {
  const bare = command
    .replace(QUOTED, "Q")
    .replace(/(^|\s)#.*/g, "$1")
    .trim();
  const swallows = "it swallows a failure, so that part of it cannot fail";
  // Loops, groups and shell options are left alone, but for the plainest case.
  if (COMPOUND.test(bare)) return /\|\| *(?:true|:|exit 0)[ ;)}]*$/.test(bare) ? swallows : undefined;
  const lists = bare.split(/[;\n]/).filter((list) => list.trim() !== "");
  const isExplicit = (list: string): boolean => /\bexit +(?!0\b)\S/.test(list);
  let [canFail, hasSwallowed] = [false, false];
  for (const [index, list] of lists.entries()) {
    let [mayFail, isWork] = [false, false];
    for (const [, operator, text = ""] of list.matchAll(/(^|&&|\|\|)((?:(?!&&|\|\|).)+)/g)) {
      const stages = pipelinesOf(text).at(-1) ?? [];
      const fails = text.trim().startsWith("!") || !isInert(stages.at(-1));
      if (operator === "||" && !fails && isWork) hasSwallowed = true;
      mayFail = operator === "||" ? mayFail && fails : mayFail || fails;
      isWork = fails && !HOUSEKEEPING.test(stages[0]?.program ?? "rm");
    }
    if (index === lists.length - 1 || isExplicit(list)) canFail ||= mayFail;
  }
  return canFail ? (hasSwallowed ? swallows : undefined) : "it cannot fail";
}

function isInert(stage: Stage | undefined): boolean {
  if (!stage) return true;
  const { program, words, hasInput } = stage;
  if (INERT.test(program) || (hasInput && FILTERS.test(program))) return true;
  if (program === "exit") return words[1] === "0";
  const operands = words.slice(program === "git" ? 2 : 1).filter((word) => !/^-|^HEAD$|^\d+$/.test(word));
  if (program === "ls") return operands.length === 0;
  const shows = program === "git" && /^(?:show|log|status|diff)$/.test(words[1] ?? "");
  return shows && !hasFlag(stage, "$^", "exit-code|quiet|check") && (words[1] !== "show" || operands.length === 0);
}
