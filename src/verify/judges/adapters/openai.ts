import { setTimeout as sleep } from "node:timers/promises";
import { isRecord } from "../../../base/collections.ts";
import { formatDuration } from "../../../base/duration.ts";
import { messageOf, throwIfInterrupted } from "../../../base/errors.ts";
import { parseJson } from "../../../base/json.ts";
import { oneLine, truncate } from "../../../base/text.ts";
import type { Call, Outage, Reply, Spend } from "./adapter.ts";
import { at, sumAt, textAt } from "./json.ts";
import { wasInputCut } from "./openai-context.ts";
import { runTool, TOOL_DECLARATIONS } from "./openai-tools.ts";

const DEFAULT_TURNS = 30;
const RETRY_WAITS_MS = [500, 2_000];
const LONGEST_RETRY_WAIT_MS = 60_000;
const INPUT_CUT =
  "read less than it was sent, so the question may have been dropped. Give the model a longer context; for Ollama, start it with OLLAMA_CONTEXT_LENGTH=64000";
const INSTRUCTIONS =
  "You examine a git repository at one commit. You have no shell: where a command is suggested, use the tool that does the same.";

class EndpointFailure extends Error {}

/** The body of a request. One conversation adds to it from turn to turn. */
interface ChatRequest {
  model: string | undefined;
  messages: unknown[];
  tools: unknown[];
  tool_choice?: "none";
  reasoning_effort?: "none";
}

/** Any endpoint that speaks OpenAI's chat completions, with our own read-only tools. */
export async function callOpenai(call: Call): Promise<Reply | Outage> {
  const completions: unknown[] = [];
  const timeout = AbortSignal.timeout(Math.ceil(call.timeoutMs));
  const signal = call.signal ? AbortSignal.any([call.signal, timeout]) : timeout;
  try {
    throwIfInterrupted(call.signal);
    return { ...(await converse(call, completions, signal)), spend: spendOf(completions) };
  } catch (error) {
    throwIfInterrupted(call.signal);
    if (!timeout.aborted && !(error instanceof EndpointFailure)) throw error;
    const late = `gave no answer within ${formatDuration(call.timeoutMs)} (judge.timeout)`;
    const unavailable = `${call.settings.base_url} ${timeout.aborted ? late : messageOf(error)}`;
    return { unavailable, spend: spendOf(completions) };
  }
}

async function converse(call: Call, completions: unknown[], signal: AbortSignal): Promise<Reply> {
  const { model, max_turns = DEFAULT_TURNS } = call.settings;
  const messages: unknown[] = [
    { role: "system", content: INSTRUCTIONS },
    { role: "user", content: call.prompt },
  ];
  const request: ChatRequest = { model, messages, tools: TOOL_DECLARATIONS };
  let added = call.prompt;
  for (let turn = 1; turn <= max_turns; turn++) {
    if (turn === max_turns) request.tool_choice = "none";
    const completion = await complete(call, request, signal);
    completions.push(completion);
    if (wasInputCut(completion, completions.at(-2), added)) throw new EndpointFailure(INPUT_CUT);
    added = "";
    const message = at(completion, "choices.0.message");
    const toolCalls = [at(message, "tool_calls")].flat().filter(isRecord);
    if (toolCalls.length === 0) return replyIn(message, textAt(completion, "choices.0.finish_reason"));
    messages.push(message);
    for (const { id, function: wanted } of toolCalls) {
      const content = await runTool(textAt(wanted, "name") ?? "", at(wanted, "arguments"), call.workspace, signal);
      messages.push({ role: "tool", tool_call_id: id, content });
      added += `${content}\n`;
    }
  }
  return { text: "", unfinished: "it used up its turns" };
}

function replyIn(message: unknown, finish: string | undefined): Reply {
  const parts = [at(message, "content")].flat();
  const text = parts.map((part) => (typeof part === "string" ? part : (textAt(part, "text") ?? ""))).join("");
  const cut = finish === "length" || finish === "content_filter" || finish === "error";
  return { text, unfinished: cut ? `it stopped early (${finish})` : undefined };
}

/** One completion. A rate limit or a server error is tried again, after the wait that the endpoint asks for. */
async function complete(call: Call, request: ChatRequest, signal: AbortSignal): Promise<unknown> {
  const waits = [...RETRY_WAITS_MS];
  for (;;) {
    const { status, text, headers } = await post(call, request, signal);
    const body = parseJson(text);
    if (status === 200 && isRecord(at(body, "choices.0.message"))) return body;
    const said = textAt(body, "error.message") ?? textAt(body, "error") ?? text;
    // Newer OpenAI models take tools here only with reasoning off. Older ones refuse that value, so it is not the default.
    if (status === 400 && said.includes("reasoning_effort") && !request.reasoning_effort) {
      request.reasoning_effort = "none";
      continue;
    }
    const wait = status === 429 || status >= 500 ? waits.shift() : undefined;
    const asked = readRetryAfter(headers);
    if (wait === undefined || asked > LONGEST_RETRY_WAIT_MS) {
      const what = status === 200 ? "sent no chat completion" : `answered ${status}`;
      const when = asked > 0 ? ` (retry after ${formatDuration(asked)})` : "";
      throw new EndpointFailure(`${what}${when}: ${truncate(oneLine(said), 300)}`);
    }
    await sleep(Math.max(wait, asked), undefined, { signal });
  }
}

/** In milliseconds, or 0. The header holds seconds or a date. */
function readRetryAfter(headers: Headers): number {
  const value = headers.get("retry-after") ?? "";
  const milliseconds = /^[\d.]+$/.test(value) ? Number(value) * 1_000 : Date.parse(value) - Date.now();
  return Math.max(0, milliseconds || 0);
}

async function post(
  { settings }: Call,
  request: ChatRequest,
  signal: AbortSignal,
): Promise<{ status: number; text: string; headers: Headers }> {
  const url = new URL(settings.base_url ?? "");
  url.pathname = `${url.pathname.replace(/(\/chat\/completions)?\/?$/, "")}/chat/completions`;
  // The usual variable is sent only to its own provider, never to whatever endpoint a repository names.
  const keyName = settings.api_key_env ?? (url.origin === "https://api.openai.com" ? "OPENAI_API_KEY" : undefined);
  const key = keyName && process.env[keyName]?.trim();
  if (keyName && !key) throw new EndpointFailure(`needs a key, and ${keyName} is not set`);
  const headers = { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) };
  try {
    const response = await fetch(url, {
      method: "POST",
      headers,
      body: JSON.stringify(request),
      redirect: "manual",
      signal,
    });
    return { status: response.status, text: await response.text(), headers: response.headers };
  } catch (error) {
    throw new EndpointFailure(`could not be reached (${textAt(error, "cause.code") ?? messageOf(error)})`);
  }
}

function spendOf(completions: readonly unknown[]): Spend {
  return {
    models: completions.flatMap((completion) => textAt(completion, "model") ?? []),
    inputTokens: sumAt(completions, "usage.prompt_tokens"),
    outputTokens: sumAt(completions, "usage.completion_tokens"),
    costUsd: sumAt(completions, "usage.cost"),
  };
}
