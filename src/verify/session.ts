import path from "node:path";
import { remember } from "../base/collections.ts";
import { Redactor } from "../base/redact.ts";
import { Executor } from "../execution/executor.ts";
import { EvidenceBox } from "../ledger/evidence.ts";
import type { Snapshot } from "../repo/git/snapshot.ts";
import type { Project } from "../repo/project.ts";
import type { BaseTestRun } from "./facts/facts.ts";
import type { Rule } from "./findings.ts";
import type { GateEntry, SpecSource } from "./gate.ts";
import type { JudgeContext } from "./judges/caller.ts";

/** The parts above the core, which it is given and never imports. */
export interface Engine {
  gates: readonly GateEntry[];
  specSources: readonly GateEntry<SpecSource>[];
  rules(): Promise<readonly Rule[]>;
}

export interface SessionOptions {
  signal?: AbortSignal;
  onProgress?: (line: string) => void;
  /** Reuse no test result. */
  fresh?: boolean;
}

/** The runs made under one hold of the lock. They share snapshots, checkouts and suite results. */
export class Session implements Engine {
  readonly project: Project;
  readonly gates: Engine["gates"];
  readonly specSources: Engine["specSources"];
  readonly rules: Engine["rules"];
  /** What the base's version of a test file gave on the work's source, so that no subject runs it again. */
  readonly baseTestRuns = new Map<string, BaseTestRun>();
  readonly judgeOutages: JudgeContext["outages"] = new Map();
  readonly signal: AbortSignal | undefined;
  readonly progress: (line: string) => void;
  readonly redactor = new Redactor();
  readonly evidence = new EvidenceBox(this.redactor);
  readonly #fresh: boolean | undefined;
  readonly #executors = new Map<string, Executor>();
  readonly #queued: (() => Promise<unknown>)[] = [];
  readonly #started: Promise<unknown>[] = [];

  constructor(project: Project, engine: Engine, options: SessionOptions) {
    this.#fresh = options.fresh;
    this.project = project;
    this.gates = engine.gates;
    this.specSources = engine.specSources;
    this.rules = engine.rules;
    this.signal = options.signal;
    this.progress = options.onProgress ?? (() => {});
    this.redactor.addFolder(project.root, ".");
  }

  /** The executor of a snapshot. Only one snapshot's checkout is open at a time. */
  async executorFor(snapshot: Snapshot): Promise<Executor> {
    const { repository, root, settings } = this.project;
    const { evidence, redactor, signal, progress } = this;
    const onRunnerStart = (): void => {
      // Whoever needs the result of a task asks for it later, and meets its error there.
      for (const task of this.#queued.splice(0)) this.#started.push(task().catch(() => {}));
    };
    const fresh = this.#fresh;
    const context = { repository, root, settings, evidence, redactor, signal, progress, fresh, onRunnerStart };
    const executor = remember(this.#executors, snapshot.commit, () => new Executor(context, snapshot));
    for (const other of this.#executors.values()) if (other !== executor) await other.close();
    return executor;
  }

  /** Does a task while the next test runner is at work, and not at all if none starts. The task keeps its own result. */
  whileTestsRun(task: () => Promise<unknown>): void {
    this.#queued.push(task);
  }

  /** The same for a snapshot other than the working tree's, which `in_place` cannot serve. */
  async isolatedExecutorFor(snapshot: Snapshot): Promise<Executor> {
    return (await this.executorFor(snapshot)).isolated();
  }

  async close(): Promise<void> {
    await Promise.all(this.#started);
    for (const executor of this.#executors.values()) await executor.close();
  }
}

export function lockFolder({ repository }: Pick<Project, "repository">): string {
  return path.join(repository.stateDir, "lock");
}
