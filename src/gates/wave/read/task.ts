import path from "node:path";
import { sha256 } from "../../../base/digest.ts";
import { Refusal } from "../../../base/errors.ts";
import { readText } from "../../../base/files.ts";
import { LEDGER_FOLDER } from "../../../ledger/paths.ts";
import type { Project } from "../../../repo/project.ts";
import { textDigest } from "../../../verify/deciding/criterion.ts";
import { type Card, type Clause, parseCard, parseScope, type Scope } from "./card.ts";
import { type Report, readReports } from "./executor.ts";
import { findLayout, type Layout } from "./layout.ts";
import { covers, isNameOf, namesIn } from "./outputs.ts";
import { type Plan, parsePlan, type Wave } from "./plan.ts";

/** The current task, read from the working tree, since git may ignore the workspace. Paths are from the root. */
export interface Task {
  /** What its history is kept under: the session id, else the card's digest. */
  key: string;
  session?: string;
  layout: Layout & { plan: string; card: string };
  waves: Wave[];
  card: Card;
  scope: Scope;
  /** Its executor and deviation receipts, oldest first. */
  reports: Report[];
}

const { join } = path.posix;

export function readTask(project: Project, recorded?: string): Task {
  const { root } = project;
  const layout = findLayout(project, recorded);
  const { workspace, home } = layout;
  if (!layout.plan) {
    throw new Refusal("NO_PLAN", `There is no wave plan. Write ${join(workspace, "plans/current-wave-plan.md")}.`);
  }
  const plan = parsePlan(readText(root, layout.plan) ?? "", layout.plan);
  // The plan's own pointer comes last, as it can be stale.
  const cardFile = layout.card ?? join(home, plan.card ?? join(workspace, "plans/task-card.md"));
  const cardText = readText(root, cardFile);
  if (cardText === undefined) {
    throw new Refusal("NO_CARD", `There is no task card at ${cardFile}. Write it, then verify again.`);
  }
  const card = parseCard(cardText, cardFile);
  if (card.session && plan.session && card.session !== plan.session) {
    const cause = `${layout.plan} is for the task ${plan.session}, but ${cardFile} is for ${card.session}.`;
    throw new Refusal("OTHER_TASK", `${cause} Give both the same session_id.`);
  }
  const session = card.session ?? plan.session;
  const scope = readScope(root, workspace, session);
  const placed = (file: string): string => fromRoot(root, home, file);
  return {
    key: session ?? textDigest(cardText),
    session,
    layout: { ...layout, plan: layout.plan, card: cardFile },
    waves: plan.waves.map((wave) => ({
      ...wave,
      outputs: wave.outputs.map((output) => ({ ...output, path: placed(output.path) })),
    })),
    card,
    scope: { inside: scope.inside, outside: [...scope.outside, ...card.nonGoals] },
    reports: readReports(root, [layout.receipts, LEDGER_FOLDER])
      .filter((report) => belongsTo(report, session, card, plan))
      .map((report) => ({ ...report, written: report.written.map(placed), deleted: report.deleted.map(placed) })),
  };
}

/** A path from a plan or a receipt as git names it. */
export function fromRoot(root: string, home: string, file: string): string {
  return path.relative(root, path.resolve(root, home, file.replaceAll("\\", "/"))) || ".";
}

function readScope(root: string, workspace: string, session: string | undefined): Scope {
  const own = session && /^\w[\w.-]*$/.test(session) ? [`sessions/${session}/scope.md`] : [];
  for (const file of [...own, "scope.md"].map((name) => join(workspace, name))) {
    const text = readText(root, file);
    if (text !== undefined) return parseScope(text, file);
  }
  return { inside: [], outside: [] };
}

/** Older tasks' receipts stay in the same folder. Where no session id tells them apart, their time does. */
function belongsTo({ sessionId, taskId, time }: Report, session: string | undefined, card: Card, plan: Plan): boolean {
  if (session && (sessionId || taskId === session)) return (sessionId ?? taskId) === session;
  const start = card.lockedAt ?? plan.lockedAt;
  return time === undefined || start === undefined || time >= start;
}

export function waveOf({ waves, layout }: Task, number: number): Wave {
  const wave = waves.find((candidate) => candidate.number === number);
  if (wave) return wave;
  const hint =
    waves.length > 0
      ? `Its waves are ${waves.map((each) => each.number).join(", ")}.`
      : 'Head each wave as in "### Wave 1: name".';
  throw new Refusal("NO_WAVE", `${layout.plan} has no entry for wave ${number}. ${hint}`);
}

/** The waves that answer for a criterion: those that cite it, else the last citing none whose output it names. */
export function wavesFor({ waves }: Pick<Task, "waves">, clause: Clause): number[] {
  const citing = waves.filter(({ cites }) => cites.includes(clause.number));
  const naming = waves.filter(
    ({ cites, outputs }) => cites.length === 0 && outputs.some((each) => isNamedIn(clause, each.path)),
  );
  return (citing.length > 0 ? citing : naming.slice(-1)).map(({ number }) => number);
}

/** The criteria that one wave answers for. */
export function clausesOfWave(task: Task, wave: number): Clause[] {
  return task.card.clauses.filter((clause) => wavesFor(task, clause).includes(wave));
}

export function isNamedIn({ text }: Clause, output: string): boolean {
  return text.includes(`\`${output}\``) || namesIn(text).some((name) => isNameOf(name, output) || covers(output, name));
}

export function criterionId(task: Task, wave: number, { number }: Clause): string {
  return `${idStem(task, wave)}${number}`;
}

/** It names the task, so that a finished task's checks, tests and attestations never decide the next one's criteria. */
export function idStem({ session, key }: Task, wave: number): string {
  const words = session?.match(/[\p{L}\p{N}_]+(?:[.-][\p{L}\p{N}_]+)*/gu);
  return `wave-${wave}#ac:${words?.join("-") ?? `card-${sha256(key).slice(0, 8)}`}-`;
}
