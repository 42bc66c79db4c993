import type { JudgeSettings } from "../../../generated/settings.ts";
import type { Workspace } from "../../../repo/git/workspace.ts";

export interface Request {
  /** A judge's program gets this as VERDICT_TASK, and `criterion` as VERDICT_CRITERION. */
  task: string;
  prompt: string;
  criterion?: string;
  /** Only a fixer may change the checkout. */
  mayEdit: boolean;
}

export interface Call extends Request {
  settings: JudgeSettings;
  workspace: Workspace;
  timeoutMs: number;
  signal: AbortSignal | undefined;
}

/** What one call used, as far as the judge tells. Input includes cached tokens, and output includes reasoning. */
export interface Spend {
  models?: string[];
  inputTokens?: number;
  outputTokens?: number;
  costUsd?: number;
}

export interface Reply {
  text: string;
  /** Why the text is not a whole answer, when the judge's program says so. */
  unfinished?: string;
  spend?: Spend;
}

export interface Outage {
  /** Completes "The judge is unavailable: …". */
  unavailable: string;
  /** What the program printed. */
  output?: string;
  spend?: Spend;
}

/** Makes one call with a fresh context. */
export type Adapter = (call: Call) => Promise<Reply | Outage>;
