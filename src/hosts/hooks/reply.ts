import { oneLine, truncate } from "../../base/text.ts";
import type { Host } from "./event.ts";

/** With neither field, the agent stops and nothing is said. */
export interface Reply {
  /** Sends the agent back to work, with this reason. */
  block?: string;
  /** Lets it stop, and tells its user this. */
  notice?: string;
}

export interface HookOutput {
  decision?: "block";
  reason?: string;
  systemMessage?: string;
  followup_message?: string;
  hookSpecificOutput?: { hookEventName: "Stop"; decision: "block"; reason: string };
}

const LONGEST_CAUSE = 1_000;

/** Cursor and Copilot's command line have no field for a message to the user. */
export function showsNotices(host: Host): boolean {
  return host !== "cursor" && host !== "copilot";
}

/** The JSON that a host accepts. Codex fails a hook that prints any other key. */
export function formatReply(host: Host, { block, notice }: Reply): HookOutput {
  if (block === undefined) return notice !== undefined && showsNotices(host) ? { systemMessage: notice } : {};
  if (host === "cursor") return { followup_message: block };
  const decision = { decision: "block", reason: block } as const;
  return host === "vscode" ? { hookSpecificOutput: { hookEventName: "Stop", ...decision } } : decision;
}

export function uncheckedNotice(cause: string): string {
  return `verdict: nothing was verified. ${truncate(oneLine(cause), LONGEST_CAUSE)}`;
}
