import { once } from "../../base/collections.ts";
import { Caller, type JudgeContext } from "./caller.ts";
import type { Judge } from "./judge.ts";

/** The judge for one run of one subject. Prompts, readers and adapters load with the first question. */
export function createJudge(context: JudgeContext): Judge {
  const { settings, redactor } = context;
  const key = settings.api_key_env && process.env[settings.api_key_env];
  if (key) redactor.addSecret(key);
  const caller = new Caller(context);
  const interview = once(async () => new (await import("./interview.ts")).Interview(caller, context));
  return {
    concurrency: caller.concurrency,
    ask: async (question) => (await interview()).ask(question),
    criterion: async (question) => (await interview()).criterion(question),
    review: async (question) => (await interview()).review(question),
    fix: async (brief) => (await interview()).fix(brief),
    usage: () => caller.usage(),
    settle: () => caller.settle(),
  };
}
