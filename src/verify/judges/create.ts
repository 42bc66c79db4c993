import type { Evidence } from "../../generated/receipt.ts";
import type { Request } from "./adapters/adapter.ts";
import { Caller, type CallResult, type JudgeContext } from "./caller.ts";
import { type Answer, type Contract, type Judge, MalformedReply, type ReviewQuestion } from "./judge.ts";
import { correctivePrompt, criterionPrompt, reviewPrompt } from "./prompts.ts";
import { CRITERION_CONTRACT } from "./replies/criterion.ts";
import { readReply } from "./replies/read.ts";
import { reviewContract } from "./replies/review.ts";

type Question = Omit<Request, "mayEdit"> & Pick<ReviewQuestion, "sample">;

/** The judge for one run of one subject. It checks each reply against its contract, and keeps both as evidence. */
export function createJudge(context: JudgeContext): Judge {
  const { settings, redactor, evidence: box, progress } = context;
  const key = settings.api_key_env && process.env[settings.api_key_env];
  if (key) redactor.addSecret(key);
  const caller = new Caller(context);

  function keepTranscript(label: string, prompt: string, { status, text }: CallResult): Evidence[] {
    if (text === undefined) return [];
    return [box.add("prompt", label, prompt), box.add(status === "unavailable" ? "output" : "reply", label, text)];
  }

  /** Asks, and after a malformed reply asks exactly once more. */
  async function ask<T>(contract: Contract<T>, question: Question): Promise<Answer<T>> {
    const { task, criterion, sample } = question;
    const topic = criterion ?? task;
    const evidence: Evidence[] = [];
    let prompt = question.prompt;
    for (let isRetry = false; ; isRetry = true) {
      const result = await caller.reply({ task, criterion, prompt, mayEdit: false }, sample);
      evidence.push(...keepTranscript(isRetry ? `${topic} (retry)` : topic, prompt, result));
      if (result.status !== "replied") return { status: result.status, reason: result.reason, evidence };
      try {
        if (result.unfinished) throw new MalformedReply(`it was cut off: ${result.unfinished}`);
        return { status: "answered", value: readReply(result.text, contract), evidence };
      } catch (error) {
        if (!(error instanceof MalformedReply)) throw error;
        const complaint = error.message.replace(/\.$/, "");
        if (isRetry)
          return { status: "malformed", reason: `The judge's reply was malformed twice: ${complaint}.`, evidence };
        progress(`The judge's reply on ${topic} was malformed; asking once more.`);
        prompt = correctivePrompt(question.prompt, result.text, complaint);
      }
    }
  }

  return {
    concurrency: caller.concurrency,
    criterion(question) {
      const { id: criterion, sample } = question;
      return ask(CRITERION_CONTRACT, { task: "criterion", prompt: criterionPrompt(question), criterion, sample });
    },
    review(question) {
      const { task, sample, replyKeys = {} } = question;
      return ask(reviewContract(Object.keys(replyKeys)), { task, prompt: reviewPrompt(question), sample });
    },
    async fix(prompt) {
      if (settings.kind === "openai") {
        const reason = "An openai judge can only read. To fix, set judge.kind to claude, codex, opencode or command.";
        return { status: "unavailable", reason, evidence: [] };
      }
      const result = await caller.reply({ task: "fix", prompt, mayEdit: true });
      const evidence = keepTranscript("fix", prompt, result);
      if (result.status === "replied") return { status: "answered", value: result.text.trim(), evidence };
      return { status: result.status, reason: result.reason, evidence };
    },
    usage: () => caller.usage(),
    settle: () => caller.settle(),
  };
}
