import path from "node:path";
import type { CallOptions } from "../../api/open.ts";
import { toMilliseconds } from "../../base/duration.ts";
import { explain } from "../../base/errors.ts";
import { detectHost, type HookEvent, toEvent } from "./event.ts";
import { formatReply, type HookOutput, type Reply, showsNotices, uncheckedNotice } from "./reply.ts";
import { answerStop } from "./stop.ts";

export interface HookOptions extends CallOptions {
  /** Whose settings file names the hook. A host that reads two such files fires it twice for one stop. */
  host?: string;
  /** Such as `90s`. Default: inside the host's own default limit. */
  deadline?: string;
}

/** Whether an agent may stop, as the JSON that its host accepts. `input` is what the host sent. It never rejects. */
export async function hookStop(input: unknown, options: HookOptions = {}): Promise<HookOutput> {
  const host = detectHost(input);
  const reply = await replyToStop(input, options).catch(
    (error): Reply => ({ notice: uncheckedNotice(explain(error).message) }),
  );
  if (reply.notice !== undefined && !showsNotices(host)) options.onProgress?.(reply.notice);
  return formatReply(host, reply);
}

async function replyToStop(input: unknown, options: HookOptions): Promise<Reply> {
  const event = toEvent(input);
  return answerStop(event, {
    cwd: eventFolder(event, options),
    caller: `${options.host} ${event.name}`,
    deadlineMs: options.deadline === undefined ? undefined : toMilliseconds(options.deadline),
    signal: options.signal,
  });
}

/** Notes that a turn begins. It never rejects: without the note, the stop checks the work all the same. */
export async function hookStart(input: unknown, options: CallOptions = {}): Promise<Record<string, boolean>> {
  try {
    const event = toEvent(input);
    const { startTurn } = await import("./start.ts");
    await startTurn(eventFolder(event, options), event.session);
  } catch (error) {
    options.onProgress?.(`verdict: ${explain(error).message}`);
  }
  return detectHost(input) === "cursor" ? { continue: true } : {};
}

function eventFolder(event: HookEvent, options: CallOptions): string {
  return path.resolve(options.cwd ?? ".", event.cwd ?? ".");
}
