import { hasFlag, isSearch, pipelinesOf, type Stage, withoutQuotes } from "../../execution/checks/shell.ts";
import { isRunnable } from "./read/outputs.ts";

const INERT = /^(?:true|:|echo|printf|pwd|date|sleep|tee|set)$/;
const FILTERS = /^(?:cat|head|tail|wc|sort|uniq|cut|tr|sed)$/;
const HOUSEKEEPING = /^(?:rm|rmdir|mkdir|cd|kill|pkill|export|unset|cp|mv|touch|chmod|source|\.)$/;
const ONLY_EXISTS = /\b(?:exists?|(?:is|are) (?:present|created|there))(?: (?:at|in|under) \S+)?\W*$/i;

/**
 * Why a command's exit status says little about the work; undefined if it can be trusted to fail.
 * `promises` are the sentences that it is to show.
 */
export function weaknessOf(command: string, promises: readonly string[] = []): string | undefined {
  const bare = withoutQuotes(command).replace(/\$\([^()]*\)/g, "Q");
  const pipelinesIn = (text = ""): Stage[][] => pipelinesOf(text.replace(/\n/g, ";").replace(/[(){}]/g, " "));
  const hasWork = (text = ""): boolean =>
    /(?:^|\s)! /.test(text) ||
    pipelinesIn(text).some((stages) => pipelineCanFail(stages) && !HOUSEKEEPING.test(stages[0]?.program ?? ""));
  if (!hasWork(bare)) return "it cannot fail";
  for (const { 1: fallback, index } of bare.matchAll(/\|\|\s*([{(][^})]*|[^;&|\n]*)/g)) {
    const before = bare
      .slice(0, index)
      .split(/[;\n](?!\s*[})])/)
      .at(-1);
    const handlers = pipelinesIn(fallback);
    if (hasWork(before) && handlers.length > 0 && !handlers.some(pipelineCanFail))
      return "it swallows a failure, so that part of it cannot fail";
  }
  const stages = pipelinesOf(command).flat();
  const onlyLooks = stages.every((stage) => isInert(stage) || looksForFile(stage) || stage.program === "cd");
  const promisesMore = promises.some((text) => !ONLY_EXISTS.test(text));
  return onlyLooks && promisesMore && !/\$\(|!/.test(command) ? "it only shows that files exist" : undefined;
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
