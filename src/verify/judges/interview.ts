import type { Evidence } from "../../generated/receipt.ts";
import type { Request } from "./adapters/adapter.ts";
import type { Caller, CallResult, JudgeContext } from "./caller.ts";
import {
  type Answer,
  type CriterionQuestion,
  type CriterionReply,
  MalformedReply,
  type Question,
  type ReviewQuestion,
  type ReviewReply,
} from "./judge.ts";
import { correctivePrompt, criterionPrompt, reviewPrompt } from "./prompts.ts";
import { CRITERION_CONTRACT } from "./replies/criterion.ts";
import { type Contract, readReply } from "./replies/read.ts";
import { reviewContract } from "./replies/review.ts";

/** Puts questions to a judge, holds each reply to its contract, and keeps both as evidence. */
export class Interview {
  readonly #caller: Caller;
  readonly #context: JudgeContext;

  constructor(caller: Caller, context: JudgeContext) {
    this.#caller = caller;
    this.#context = context;
  }

  criterion(question: CriterionQuestion): Promise<Answer<CriterionReply>> {
    const { id: criterion, sample } = question;
    return this.ask({ ...CRITERION_CONTRACT, task: "criterion", prompt: criterionPrompt(question), criterion, sample });
  }

  review(question: ReviewQuestion): Promise<Answer<ReviewReply>> {
    return this.ask({
      ...reviewContract(Object.keys(question.replyKeys ?? {})),
      task: question.task,
      prompt: reviewPrompt(question),
      sample: question.sample,
    });
  }

  /** Asks, and after a malformed reply asks exactly once more. */
  async ask<T>(question: Question<T> & Contract<T>): Promise<Answer<T>> {
    const { task, criterion, sample } = question;
    const evidence: Evidence[] = [];
    let prompt = question.prompt;
    for (let isRetry = false; ; isRetry = true) {
      const request = { task, criterion, prompt, mayEdit: false };
      const result = await this.#caller.reply(request, sample);
      evidence.push(...this.#record(request, result, isRetry));
      if (result.status !== "replied") return { status: result.status, reason: result.reason, evidence };
      try {
        if (result.unfinished) throw new MalformedReply(`it was cut off: ${result.unfinished}`);
        return { status: "answered", value: readReply(result.text, question), evidence };
      } catch (error) {
        if (!(error instanceof MalformedReply)) throw error;
        const complaint = error.message.replace(/\.$/, "");
        if (isRetry)
          return { status: "malformed", reason: `The judge's reply was malformed twice: ${complaint}.`, evidence };
        this.#context.progress(`The judge's reply on ${criterion ?? task} was malformed; asking once more.`);
        prompt = correctivePrompt(question.prompt, result.text, complaint);
      }
    }
  }

  async fix(brief: string): Promise<Answer<string>> {
    if (this.#context.settings.kind === "openai") {
      const reason = "An openai judge can only read. To fix, set judge.kind to claude, codex, opencode or command.";
      return { status: "unavailable", reason, evidence: [] };
    }
    const request = { task: "fix", prompt: brief, mayEdit: true };
    const result = await this.#caller.reply(request);
    const evidence = this.#record(request, result, false);
    if (result.status === "replied") return { status: "answered", value: result.text.trim(), evidence };
    return { status: result.status, reason: result.reason, evidence };
  }

  #record({ task, criterion, prompt }: Request, { status, text }: CallResult, isRetry: boolean): Evidence[] {
    if (text === undefined) return [];
    const label = `${criterion ?? task}${isRetry ? " (retry)" : ""}`;
    const { evidence } = this.#context;
    return [
      evidence.add("prompt", label, prompt),
      evidence.add(status === "unavailable" ? "output" : "reply", label, text),
    ];
  }
}
