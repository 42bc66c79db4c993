import { oneLine, truncate } from "../../base/text.ts";
import type { Host } from "./event.ts";

/** With neither field, the agent stops and nothing is said. */
export interface Reply {
  /** Sends the agent back to work, with this reason. */
  block?: string;
  /** Lets it stop, and tells its user this. */
  notice?: string;
}

const LONGEST_CAUSE = 1_000;

/** Cursor and Copilot have no field for a message to the user. */
export function showsNotices(host: Host): boolean {
  return host === "claude" || host === "gemini";
}

/** The JSON that a host accepts. Codex fails a hook that prints any other key. */
export function formatReply(host: Host, { block, notice }: Reply): Record<string, string> {
  if (block !== undefined)
    return host === "cursor" ? { followup_message: block } : { decision: "block", reason: block };
  return notice !== undefined && showsNotices(host) ? { systemMessage: notice } : {};
}

export function uncheckedNotice(cause: string): string {
  return `verdict: nothing was verified. ${truncate(oneLine(cause), LONGEST_CAUSE)}`;
}
