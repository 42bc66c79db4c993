import { hasFlag, isSearch, pipelinesOf, type Stage, withoutQuotes } from "../../execution/checks/shell.ts";
import { isRunnable } from "./read/outputs.ts";

const LOOP = /(?:^|[;&|\n] *)(?:for|while|until|if|case)\b/;
const INERT = /^(?:true|:|echo|printf|pwd|date|sleep|tee|set)$/;
const FILTERS = /^(?:cat|head|tail|wc|sort|uniq|cut|tr|sed)$/;
const HOUSEKEEPING = /^(?:rm|rmdir|mkdir|cd|kill|pkill|export|unset|cp|mv|touch|chmod|source|\.)$/;
const ONLY_EXISTS = /\b(?:exists?|(?:is|are) (?:present|created|there))(?: (?:at|in|under) \S+)?\W*$/i;

/**
 * Why a command's exit status says little about the work; undefined if it can be trusted to fail.
 * `promises` are the sentences that it is to show.
 */
export function weaknessOf(command: string, promises: readonly string[] = []): string | undefined {
  const bare = withoutQuotes(command)
    .replace(/\$\([^()]*\)/g, "Q")
    .replace(/[()]|(?<=^|\s)\{\s|;\s*\}/g, " ")
    .trim();
  const swallows = "it swallows a failure, so that part of it cannot fail";
  // Loops are left alone, but for the plainest case.
  if (LOOP.test(bare)) return /\|\| *(?:true|:|exit 0)[ ;)}]*$/.test(bare) ? swallows : undefined;
  const lists = bare.split(/[;\n]/).map(readList);
  if (!lists.some(({ canFail }) => canFail)) return "it cannot fail";
  if (lists.some(({ hasSwallowed }) => hasSwallowed)) return swallows;
  const stages = pipelinesOf(command).flat();
  const onlyLooks = stages.every((stage) => isInert(stage) || looksForFile(stage) || stage.program === "cd");
  const promisesMore = promises.some((text) => !ONLY_EXISTS.test(text));
  return onlyLooks && promisesMore && !/\$\(|!/.test(command) ? "it only shows that files exist" : undefined;
}

/** Pipelines joined by `&&` and `||`. */
function readList(list: string): { canFail: boolean; hasSwallowed: boolean } {
  let [canFail, hasSwallowed, isWork] = [false, false, false];
  for (const [, operator, text = ""] of list.matchAll(/(^|&&|\|\|)((?:(?!&&|\|\|).)+)/g)) {
    const stages = pipelinesOf(text).at(-1) ?? [];
    const fails = text.trim().startsWith("!") || pipelineCanFail(stages);
    if (operator === "||" && !fails && isWork) hasSwallowed = true;
    isWork = fails && !HOUSEKEEPING.test(stages[0]?.program ?? "rm");
    canFail = operator === "||" ? canFail && fails : canFail || isWork;
  }
  return { canFail, hasSwallowed };
}

/** A search that finds nothing fails a pipeline only where its result is the last word, or is merely shown. */
function pipelineCanFail(stages: readonly Stage[]): boolean {
  const last = stages.at(-1);
  const searchCounts = isSearch(last) || /^(?:head|tail|cat|tee)$/.test(last?.program ?? "");
  return stages.some((stage) => !isInert(stage) && (searchCounts || !isSearch(stage)));
}

function isInert(stage: Stage): boolean {
  const { program, words, hasInput } = stage;
  if (INERT.test(program) || (hasInput && FILTERS.test(program))) return true;
  if (program === "exit") return words[1] === "0";
  const operands = words.slice(program === "git" ? 2 : 1).filter((word) => !/^-|^HEAD$|^\d+$/.test(word));
  if (program === "ls") return operands.length === 0;
  const shows = program === "git" && /^(?:show|log|status|diff)$/.test(words[1] ?? "");
  return shows && !hasFlag(stage, "$^", "exit-code|quiet|check") && (words[1] !== "show" || operands.length === 0);
}

/** That a document is not empty says something of it. That a program is not empty says nothing. */
function looksForFile({ program, words: [, flag = "", file = ""] }: Stage): boolean {
  if (/^(?:test|\[\[?)$/.test(program)) return /^-[defr]$/.test(flag) || (flag === "-s" && isRunnable(file));
  return /^(?:ls|stat|cat|head|tail|wc)$/.test(program);
}
