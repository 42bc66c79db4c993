import { oneLine, truncate } from "../../base/text.ts";
import type { Evidence, Finding } from "../../generated/receipt.ts";
import type { WaveCheck, WaveDetails, WaveHold } from "../../generated/wave.ts";
import type { Criterion } from "../../verify/deciding/criterion.ts";
import type { Prepared, Run } from "../../verify/gate.ts";
import type { Extra } from "./extras.ts";
import type { DeclaredHash, Modes, Threshold } from "./read/demands.ts";
import type { Report } from "./read/executor.ts";
import type { Wave } from "./read/plan.ts";
import type { Task } from "./read/task.ts";

/** A claim of completion that needs evidence (I10). */
export interface Flag {
  summary: string;
  location: string;
  /** What would back it: a command that this run saw pass, outputs that exist, or only the executor's own showing. */
  backedBy: "run" | "outputs" | "executor";
}

export interface WaveCriterion extends Criterion {
  /** The waves that answer for it. */
  waves: number[];
}

export interface PreparedWave extends Prepared {
  criteria: WaveCriterion[];
  task: Task;
  wave: Wave;
  modes: Modes;
  /** Why a pass of the wave's command would prove little. */
  weakness: string | undefined;
  /** The earlier waves that must pass first. */
  unpassed: number[];
  /** The criteria that this wave answers for. The other prepared ones are deferred. */
  own: Criterion[];
  hashes: DeclaredHash[];
  thresholds: Threshold[];
  budgets: Threshold[];
  /** The executor's newest receipt for this wave, with what is wrong in it. */
  report?: Report;
  reported: Finding[];
  flags: Flag[];
  extras: Extra[];
  /** Files that the wave was to commit and has not; absent if it promises no commit. */
  uncommitted?: string[];
  base?: string;
  basis: string;
}

/** A fault, with all three parts of its advice: what failed, what is right, and where to change it. */
export interface Fault extends Finding {
  severity: "P0" | "P1" | "P2";
  fix: string;
  location: string;
}

/** What each step of a run works with. */
export interface Context extends PreparedWave {
  run: Run<WaveDetails>;
  sheet: Sheet;
}

export type CheckName = Pick<WaveCheck, "id" | "description" | "tier">;

export function isBlocking({ severity }: Finding): boolean {
  return severity === "P0" || severity === "P1";
}

/** Whether a person's decision on this wave can end the wait. */
export function waitsForPerson(hold: WaveHold | undefined): boolean {
  return hold !== undefined && hold.cause !== "service" && hold.cause !== "order";
}

/** What a run has found so far. */
export class Sheet {
  readonly checks: WaveCheck[] = [];
  readonly findings: Finding[] = [];
  /** What could not be observed, and why. */
  readonly unseen: string[] = [];
  hold: WaveHold | undefined;
  /** Why a pass would rest on less than full evidence. */
  partial: string | undefined;

  get hasFailed(): boolean {
    return this.findings.some(isBlocking);
  }

  /** Records a check that ran. `seen` is the evidence of a pass, and any blocking fault makes it a failure. */
  record(subject: CheckName, seen: string, faults: readonly Finding[] = [], evidence: readonly Evidence[] = []): void {
    const blocking = faults.filter(isBlocking);
    const detail = blocking.length > 0 ? blocking.map(({ summary }) => summary).join(" ") : seen;
    this.#add(subject, blocking.length > 0 ? "FAIL" : "PASS", detail, evidence);
    const sources = [`tier ${subject.tier}`];
    const stored = evidence.length > 0 ? [...evidence] : undefined;
    this.findings.push(...faults.map((fault) => ({ kind: subject.id, sources, evidence: stored, ...fault })));
  }

  /** Records a check that did not run, or that left no evidence. */
  skip(subject: CheckName, why: string, evidence: readonly Evidence[] = []): void {
    this.#add(subject, "NOT_TESTED", why, evidence);
    this.unseen.push(`${subject.description}: ${why}`);
  }

  /** Advice that blocks nothing. */
  advise(kind: string, summary: string, location?: string): void {
    this.findings.push({ severity: "P2", kind, summary, location });
  }

  /** What must be fixed outranks a wait for a person, who could not yet see the whole picture. */
  wait(cause: WaveHold["cause"], reason: string): void {
    if (!this.hold || (waitsForPerson(this.hold) && !waitsForPerson({ cause, reason }))) this.hold = { cause, reason };
  }

  #add(subject: CheckName, result: WaveCheck["result"], detail: string, evidence: readonly Evidence[]): void {
    const refs = evidence.filter(({ resolved }) => resolved !== false).map(({ ref }) => ref);
    this.checks.push({ ...subject, result, detail: truncate(oneLine(detail), 2_000), evidence: refs });
  }
}

/** `AC2` for `wave-1#ac:greeting-2`. */
export function shortName({ id }: { id: string }): string {
  return `AC${id.slice(id.lastIndexOf("-") + 1)}`;
}
