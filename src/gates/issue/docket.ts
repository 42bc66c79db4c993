import { isRecord, stringsIn } from "../../base/collections.ts";
import { checkEnvironment } from "../../base/environment.ts";
import { Refusal, unlessRefused } from "../../base/errors.ts";
import { parseJsonObject } from "../../base/json.ts";
import { LIMITS } from "../../base/limits.ts";
import { runProcess } from "../../base/process.ts";
import { oneLine, toLf, truncate } from "../../base/text.ts";
import type { Project } from "../../repo/project.ts";
import { noDocket } from "./aborts.ts";

export interface Issue {
  id: string;
  title: string;
  description: string;
  status: string;
  /** In seconds since 1970. */
  createdAt?: number;
  docs: { id: string; type: string; status: string }[];
}

export interface Comment {
  id: number;
  body: string;
  /** In seconds since 1970. */
  at?: number;
}

/** Docket's reason why an id names no issue. */
export interface NoIssue {
  reason: string;
}

export const ISSUE_ID = /^(?:[a-z]{1,8}-)?\d+$/i;

const TIMEOUT_MS = 60_000;
const MOST_LOG_ROWS = 1_000;
/** The exit codes of NOT_FOUND (no such issue, or no database) and VALIDATION_ERROR (not an id). */
const NO_SUCH_ISSUE = [2, 3];

export async function showIssue(project: Project, id: string): Promise<Issue | NoIssue> {
  const args = ["issue", "show", id];
  const { data, exitCode, error } = await call(project, args);
  if (error !== undefined && NO_SUCH_ISSUE.includes(exitCode ?? 0)) return { reason: error };
  if (error !== undefined) throw failure(args, error);
  if (!isRecord(data) || !ISSUE_ID.test(textOf(data.id))) throw failure(args, "its reply holds no issue");
  const docs = [data.docs].flat().filter(isRecord);
  return {
    id: textOf(data.id),
    title: oneLine(textOf(data.title)),
    description: textOf(data.description),
    status: textOf(data.status),
    createdAt: secondsOf(data.created_at),
    docs: docs.map((doc) => ({ id: textOf(doc.id), type: textOf(doc.type), status: textOf(doc.status) })),
  };
}

/** Oldest first. */
export async function listComments(project: Project, id: string): Promise<Comment[]> {
  const args = ["issue", "comment", "list", id];
  return (await listOf(project, args)).map((comment) => {
    if (isRecord(comment) && Number.isInteger(comment.id) && typeof comment.body === "string")
      return { id: Number(comment.id), body: textOf(comment.body).trim(), at: secondsOf(comment.created_at) };
    throw failure(args, "a comment has no id or no body");
  });
}

export async function listAttachments(project: Project, id: string): Promise<string[]> {
  return stringsIn(await listOf(project, ["issue", "file", "list", id]));
}

/** What the description was before each edit, oldest first; nothing when Docket does not give its log. */
export async function descriptionEdits(project: Project, id: string): Promise<{ at: number; before: string }[]> {
  const data = await unlessRefused(() => dataOf(project, ["issue", "log", id], ["--limit", String(MOST_LOG_ROWS)]));
  const rows = [isRecord(data) ? data.entries : []].flat().filter(isRecord);
  return rows
    .filter(({ field_changed }) => field_changed === "description")
    .sort((a, b) => Number(a.id) - Number(b.id))
    .flatMap(({ created_at, old_value }) => {
      const at = secondsOf(created_at);
      return at === undefined ? [] : [{ at, before: textOf(old_value) }];
    });
}

/** A linked document's text; undefined when Docket does not give it. */
export async function documentBody(project: Project, id: string): Promise<string | undefined> {
  const data = /^[a-z]+-\d+$/i.test(id) ? await unlessRefused(() => dataOf(project, ["doc", "show", id])) : undefined;
  return isRecord(data) && typeof data.body === "string" ? textOf(data.body) : undefined;
}

export async function addComment(project: Project, id: string, body: string): Promise<void> {
  await dataOf(project, ["issue", "comment", "add", id], ["-m", body]);
}

export async function reopenIssue(project: Project, id: string): Promise<void> {
  await dataOf(project, ["issue", "reopen", id]);
}

async function listOf(project: Project, args: string[]): Promise<unknown[]> {
  const data = await dataOf(project, args);
  if (Array.isArray(data)) return data;
  throw failure(args, "its reply is not a list");
}

async function dataOf(project: Project, args: string[], flags: string[] = []): Promise<unknown> {
  const { data, error } = await call(project, args, flags);
  if (error === undefined) return data;
  throw failure(args, error);
}

/** Docket looks for its store in the folder where it starts, so it runs in the user's tree and never in a checkout. */
async function call(
  { root, settings }: Project,
  args: string[],
  flags: string[] = [],
): Promise<{ data?: unknown; error?: string; exitCode: number | undefined }> {
  const { ending, exitCode, stdout, output } = await runProcess(["docket", ...args, "--json", ...flags], {
    cwd: root,
    env: checkEnvironment(settings.judge?.api_key_env),
    timeoutMs: TIMEOUT_MS,
    outputBytes: LIMITS.receiptBytes,
  });
  if (ending === "missing") throw noDocket();
  if (ending !== "exited") throw failure(args, ending === "timeout" ? "it timed out" : "it was killed");
  const envelope = parseJsonObject(stdout);
  if (exitCode === 0 && envelope?.ok === true) return { data: envelope.data, exitCode };
  const error = textOf(envelope?.error) || `it exited ${exitCode} with no JSON reply: ${output || "no output"}`;
  return { error: truncate(oneLine(error), 300), exitCode };
}

function failure(args: string[], cause: string): Refusal {
  return new Refusal("DOCKET_FAILED", `"docket ${args.join(" ")}" failed: ${cause}. Make it work, then try again.`);
}

function secondsOf(time: unknown): number | undefined {
  return Math.floor(Date.parse(textOf(time)) / 1000) || undefined;
}

function textOf(value: unknown): string {
  return typeof value === "string" ? toLf(value).replace(/^\ufeff/, "") : "";
}
