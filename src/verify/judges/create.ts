import { once } from "../../base/collections.ts";
import type { Redactor } from "../../base/redact.ts";
import type { JudgeSettings } from "../../generated/settings.ts";
import type { EvidenceBox } from "../../ledger/evidence.ts";
import type { Pin } from "../../repo/git/pin.ts";
import type { Workspace } from "../../repo/git/workspace.ts";
import { Caller } from "./caller.ts";
import type { Judge } from "./judge.ts";

export interface JudgeContext {
  settings: JudgeSettings;
  /** Opened only when a call is made. A rejection reaches whoever asked. */
  workspace: () => Promise<Workspace>;
  pin: Pin;
  /** This worktree's state folder, under its git folder. */
  stateDir: string;
  /** The git folder that all worktrees share. */
  commonDir: string;
  /** `<gate> <subject>`: whose answers `settle` drops. */
  scope: string;
  evidence: EvidenceBox;
  redactor: Redactor;
  signal: AbortSignal | undefined;
  progress: (line: string) => void;
}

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
