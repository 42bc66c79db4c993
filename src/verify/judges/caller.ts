import path from "node:path";
import { Cache } from "../../base/cache.ts";
import { canonicalJson, sha256 } from "../../base/digest.ts";
import { toMilliseconds } from "../../base/duration.ts";
import { throwIfInterrupted } from "../../base/errors.ts";
import type { Redactor } from "../../base/redact.ts";
import { listSome, plural } from "../../base/text.ts";
import type { Usage } from "../../generated/receipt.ts";
import type { JudgeSettings } from "../../generated/settings.ts";
import type { EvidenceBox } from "../../ledger/evidence.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import type { Workspace } from "../../repo/git/workspace.ts";
import type { Adapter, Outage, Reply, Request, Spend } from "./adapters/adapter.ts";
import { takeCall } from "./budget.ts";
import { CheckoutGuard } from "./checkout-guard.ts";
import { assertUsable, decidingSettings } from "./settings.ts";

export interface JudgeContext {
  settings: JudgeSettings;
  /** Opened only when a call is made. A rejection reaches whoever asked. */
  workspace: () => Promise<Workspace>;
  snapshot: Snapshot;
  /** This worktree's state folder, under its git folder. */
  stateDir: string;
  /** The git folder that all worktrees share. */
  commonDir: string;
  /** `<gate> <subject>`: whose answers `settle` drops. */
  scope: string;
  /** The outages since the last reply, by `scope`. All subjects of one command, or one pass of the daemon, share it. */
  outages: Map<string, CallResult>;
  evidence: EvidenceBox;
  redactor: Redactor;
  signal: AbortSignal | undefined;
  progress: (line: string) => void;
}

const ADAPTERS: Record<JudgeSettings["kind"], () => Promise<Adapter>> = {
  command: async () => (await import("./adapters/program.ts")).callCommand,
  claude: async () => (await import("./adapters/claude.ts")).callClaude,
  codex: async () => (await import("./adapters/codex.ts")).callCodex,
  opencode: async () => (await import("./adapters/opencode.ts")).callOpencode,
  openai: async () => (await import("./adapters/openai.ts")).callOpenai,
};

const DEFAULT_TIMEOUT = "10m";
// One outage may be the question's own fault, such as a time-out on a hard one. It must not starve other subjects.
const MOST_OUTAGES = 2;

export type CallResult =
  | ({ status: "replied" } & Reply)
  /** `text` is what the judge printed; it is absent when no call was made. */
  | { status: "unavailable" | "malformed"; reason: string; text?: string };

interface SavedReply extends Reply {
  /** Whether a receipt's usage already includes this call. */
  counted: boolean;
}

/**
 * Gets single replies, without reading them: a saved one if there is one, or else from a call within the budget.
 * Replies are saved until a receipt that is not blocked holds them, so that no answer is paid for twice.
 */
export class Caller {
  readonly concurrency: number;
  readonly #context: JudgeContext;
  readonly #saved: Cache;
  readonly #guard: CheckoutGuard;
  readonly #spends: Spend[] = [];
  readonly #models = new Set<string>();
  /** The saved replies whose cost is in `#spends`, but not yet in a receipt. */
  readonly #uncounted = new Set<string>();
  #outage: CallResult | undefined;

  constructor(context: JudgeContext) {
    this.#context = context;
    this.concurrency = context.settings.concurrency ?? 1;
    this.#saved = new Cache(path.join(context.stateDir, "answers"), true);
    this.#guard = new CheckoutGuard(this.concurrency);
    const others = [...context.outages].filter(([scope]) => scope !== context.scope);
    this.#outage = others[MOST_OUTAGES - 1]?.[1];
  }

  async reply(request: Request, sample?: string): Promise<CallResult> {
    const { settings, snapshot, signal } = this.#context;
    throwIfInterrupted(signal);
    assertUsable(settings);
    const inputs = { ...request, sample, source: await snapshot.sourceDigest(), judge: decidingSettings(settings) };
    // A fix is never saved: its result is the edits.
    const key = request.mayEdit ? undefined : sha256(canonicalJson(inputs));
    const known = (key === undefined ? undefined : this.#recall(key)) ?? this.#outage;
    if (known) return known;
    const workspace = await this.#context.workspace();
    return this.#guard.run(workspace, request.mayEdit, async () => this.#outage ?? this.#call(request, workspace, key));
  }

  /** The totals for a receipt. Saved replies are marked, so that the receipt after a blocked one does not repeat them. */
  usage(): Usage {
    for (const key of this.#uncounted) {
      const reply = this.#saved.get<SavedReply>(this.#fileOf(key), key);
      if (reply) this.#saved.set(this.#fileOf(key), key, { ...reply, counted: true });
    }
    this.#uncounted.clear();
    const total = (field: Exclude<keyof Spend, "models">, digits: number): number | undefined => {
      const amounts = this.#spends.flatMap((spend) => spend[field] ?? []);
      return amounts.length === 0 ? undefined : Number(amounts.reduce((sum, amount) => sum + amount).toFixed(digits));
    };
    const usage: Usage = {
      judge: this.#context.settings.kind,
      models: this.#models.size > 0 ? [...this.#models].sort() : undefined,
      judge_calls: this.#spends.length,
      input_tokens: total("inputTokens", 0),
      output_tokens: total("outputTokens", 0),
      cost_usd: total("costUsd", 6),
    };
    return Object.fromEntries(Object.entries(usage).filter(([, value]) => value !== undefined));
  }

  settle(): void {
    this.#saved.delete(sha256(this.#context.scope));
  }

  #fileOf(key: string): string {
    return `${sha256(this.#context.scope)}/${key}`;
  }

  #recall(key: string): CallResult | undefined {
    const reply = this.#saved.get<SavedReply>(this.#fileOf(key), key);
    if (!reply) return undefined;
    this.#noteModels(reply);
    if (!reply.counted && !this.#uncounted.has(key)) {
      this.#spends.push(reply.spend ?? {});
      this.#uncounted.add(key);
    }
    return { status: "replied", ...reply };
  }

  async #call(request: Request, workspace: Workspace, key: string | undefined): Promise<CallResult> {
    const { settings, commonDir, signal } = this.#context;
    const limit = settings.max_calls_per_day;
    throwIfInterrupted(signal);
    if (limit !== undefined && !takeCall(commonDir, limit)) {
      const hint = "Raise judge.max_calls_per_day, or verify again tomorrow (UTC)";
      return this.#giveUp({ unavailable: `today's budget of ${plural(limit, "call")} is spent. ${hint}` });
    }
    const adapter = await ADAPTERS[settings.kind]();
    const timeoutMs = toMilliseconds(settings.timeout ?? DEFAULT_TIMEOUT);
    // Whatever a judge is told or can read may be sent to a model.
    const prompt = this.#context.redactor.source(request.prompt);
    const call = (): ReturnType<Adapter> => adapter({ ...request, prompt, settings, workspace, timeoutMs, signal });
    const result = await (workspace.withoutSecrets?.(call) ?? call());
    this.#spends.push(result.spend ?? {});
    if ("unavailable" in result) return this.#giveUp(result);
    this.#context.outages.clear();
    this.#noteModels(result);
    // Agents cite files by their full path, and the checkout is elsewhere next time.
    const reply = { ...result, text: result.text.replaceAll(`${workspace.folder}/`, "") };
    // The judge may quote a file such as `.env`, and the reply is about to be cached.
    reply.text = redactReply(this.#context.redactor, reply.text);
    if (key === undefined) return { status: "replied", ...reply };

    const changed = await this.#guard.changes(workspace);
    if (changed.length > 0) {
      const reason = `The judge changed the checkout (${listSome(changed)}), so its answer does not count.`;
      return { status: "malformed", reason, text: reply.text };
    }
    this.#saved.set(this.#fileOf(key), key, { ...reply, counted: false });
    this.#uncounted.add(key);
    return { status: "replied", ...reply };
  }

  #noteModels({ spend }: Reply): void {
    const named = spend?.models?.length ? spend.models : [this.#context.settings.model];
    for (const model of named) if (model) this.#models.add(model);
  }

  /** The rest of the run's questions get the same answer at once, in place of each waiting out a time limit. */
  #giveUp({ unavailable, output }: Outage): CallResult {
    const reason = this.#context.redactor.text(`The judge is unavailable: ${unavailable.replace(/\.$/, "")}.`);
    if (!this.#outage) {
      this.#context.progress(reason);
      this.#outage = { status: "unavailable", reason };
      this.#context.outages.set(this.#context.scope, this.#outage);
    }
    return { status: "unavailable", reason, text: output };
  }
}

/** What stands between quotes is redacted alone, so that no pattern runs past its end and breaks a reply in JSON. */
function redactReply(redactor: Redactor, reply: string): string {
  return reply.replace(/(?:[^"\\]+|\\.)+/gs, (part) => redactor.text(part));
}
