import { isRecord } from "../../base/collections.ts";
import { Refusal } from "../../base/errors.ts";

/** What an agent program tells a hook, in one shape for all of them. */
export interface HookEvent {
  host: Host;
  /** The host's own name for the event, where it gives one. */
  name?: string;
  session: string;
  cwd?: string;
  /** The user stopped the turn, or it ended in an error. The agent has claimed nothing. */
  wasCutShort: boolean;
}

/** Codex uses the format of Claude Code. `copilot` is its command line and cloud agent, and `vscode` is Copilot there. */
export type Host = "claude" | "gemini" | "copilot" | "vscode" | "cursor";

export function toEvent(payload: unknown): HookEvent {
  if (!isRecord(payload)) {
    throw new Refusal("USAGE", 'The hook needs the agent\'s JSON on standard input. By hand, run "verdict done".');
  }
  const host = detectHost(payload);
  return {
    host,
    name: firstText(payload.hook_event_name),
    session: firstText(payload.conversation_id, payload.session_id, payload.sessionId) ?? "",
    cwd: firstText(payload.cwd, host === "cursor" ? cursorRoot(payload) : undefined),
    wasCutShort: payload.status === "aborted" || payload.status === "error",
  };
}

/** Told from the input, because Cursor and Copilot also run the hooks that were written for Claude Code. */
export function detectHost(payload: unknown): Host {
  if (!isRecord(payload)) return "claude";
  if ("conversation_id" in payload || "loop_count" in payload) return "cursor";
  const isStop = firstText(payload.hook_event_name, payload.hookEventName) === "Stop";
  if (isStop && typeof payload.timestamp === "string" && !("stop_reason" in payload)) return "vscode";
  if ("sessionId" in payload || "stop_reason" in payload) return "copilot";
  return payload.hook_event_name === "AfterAgent" ? "gemini" : "claude";
}

/** Of several roots, the variable names the one whose hook this is. */
function cursorRoot({ workspace_roots: roots }: Record<string, unknown>): string | undefined {
  const named = process.env.CURSOR_PROJECT_DIR;
  return Array.isArray(roots) && !roots.includes(named) ? firstText(roots[0], named) : named;
}

function firstText(...values: unknown[]): string | undefined {
  return values.find((value): value is string => typeof value === "string" && value !== "");
}

export interface StopOptions {
  cwd: string;
  /** Tells apart two settings files that both name the hook. */
  caller: string;
  /** Default: inside the host's own default limit. */
  deadlineMs?: number;
  signal?: AbortSignal;
}
