import { filterInTurn, unique } from "../../base/collections.ts";
import { digestOf } from "../../base/digest.ts";
import { Refusal } from "../../base/errors.ts";
import { oneLine } from "../../base/text.ts";
import { readLiteral } from "../../execution/checks/literal.ts";
import { markBareCommands } from "../../execution/checks/named-commands.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import type { Project } from "../../repo/project.ts";
import { SETTINGS_FILE } from "../../repo/settings.ts";
import type { Criterion } from "../../verify/deciding/criterion.ts";
import type { Request } from "../../verify/gate.ts";
import { readFirstVersion } from "../moved-goals.ts";
import { type Extra, extraFiles, outputsInQuestion } from "./extras.ts";
import { baseOf, filesUnder, isDeclared, passedByCommand, uncommittedOutputs, verdictsOf } from "./files.ts";
import { roundOf, SANTA_AFTER } from "./loop.ts";
import { type Card, parseCard, promisesOf } from "./read/card.ts";
import { budgetsOf, hashesOf, isIrreversible, type Modes, modesOf, needsReader, thresholdsOf } from "./read/demands.ts";
import { fieldValue } from "./read/fields.ts";
import { covers } from "./read/outputs.ts";
import type { Wave } from "./read/plan.ts";
import { clausesOfWave, criterionId, idStem, readTask, type Task, waveOf, wavesFor } from "./read/task.ts";
import { flagsInReport } from "./red-flags.ts";
import { findingsInReport } from "./reported.ts";
import type { PreparedWave, WaveCriterion } from "./sheet.ts";
import { assertFinished } from "./triggers.ts";
import { weaknessOf } from "./weak-command.ts";

const DEMANDS = /^(?:threshold|metric|artifact hash|budget|diagnostics|preserve|irreversible|suite)/;
// The wave's command runs once, with the mode. This tells a dry run that a check has the last word.
const BY_COMMAND = { commands: [], unrunnable: [], settles: true, rest: "" };

export async function prepare({ project, options }: Request, subject: string): Promise<PreparedWave> {
  const task = readTask(project, typeof options.workspace === "string" ? options.workspace : undefined);
  const wave = waveOf(task, Number(subject));
  const modes = modesOf(wave);
  const demands = {
    hashes: hashesOf(wave),
    thresholds: modes.includes("Measurement") ? thresholdsOf(wave) : [],
    budgets: budgetsOf(wave),
  };
  assertChecksNameTask(project, task, wave);
  const report = task.reports.findLast((each) => each.kind === "wave" && each.wave === wave.number);
  const snapshot = await snapshotOutputs(project, task, wave);
  const base = await baseOf(project, task, wave);
  await assertFinished(project, {
    task,
    wave,
    report,
    snapshot,
    base,
    isAnnouncing: options.event === "wave.completed",
  });

  const checking = { wave, modes, weakness: commandWeakness(task, wave, modes) };
  const unpassed = await listUnpassedWaves(project, task, wave, snapshot);
  const criteria = listCriteria(project, task, wave, isDecidedByCommand(project, checking));
  const own = criteria.filter(({ waves }) => waves.includes(wave.number));
  const reported = report ? await findingsInReport(project, task, report, snapshot) : [];
  const flags = report ? flagsInReport(report) : [];
  const uncommitted = await uncommittedOutputs(project, task, wave, snapshot);
  const extras = await extraFiles(project, task, report, snapshot, base);
  const files = await snapshot.files();
  const outputs = wave.outputs.flatMap(({ path }) => filesUnder(files, path)).map((file) => [file, files.get(file)]);
  const alsoCriteria = [task.key, task.layout.home, oneLine(wave.text), own.map(({ id }) => id), task.scope];
  return {
    ...checking,
    ...demands,
    task,
    snapshot,
    base,
    unpassed,
    criteria,
    own,
    alsoCriteria,
    report,
    reported,
    flags,
    extras,
    uncommitted,
    // Of the executor's receipt only what it changes counts, so that writing it again spends no cycle.
    alsoSource: [
      outputs,
      uncommitted,
      [...reported, ...flags].map(({ summary }) => summary),
      unique(task.reports.flatMap(({ deviations }) => deviations)).sort(),
      ...unpassed,
    ],
    basis: digestOf([
      alsoCriteria,
      own.map(({ text }) => text),
      outputs.length > 0 ? outputs : await snapshot.sourceDigest(),
    ]),
    rules: { whenUnbound: "error", context: describeWave(task, wave, base) },
    terms: listTerms(task, wave),
    options: { workspace: task.layout.workspace },
    reviews: mostReviews(project, task, checking, extras),
  };
}

/** The earlier waves that have no pass, or whose pass says nothing of their outputs as they are now. */
async function listUnpassedWaves(project: Project, task: Task, wave: Wave, snapshot: Snapshot): Promise<number[]> {
  const earlier = task.waves.filter(({ number }) => number < wave.number);
  const unpassed = await filterInTurn(earlier, async (each) => {
    const receipt = verdictsOf(project, task, each.number).at(-1);
    if (receipt?.outcome !== "pass") return true;
    const commit = await snapshot.git.resolveCommit(receipt.snapshot ?? receipt.revision);
    if (!commit || passedByCommand(receipt)) return false;
    const later = task.waves.filter(({ number }) => number > each.number && number <= wave.number);
    return (await snapshot.changesSince(commit)).some(
      ({ path }) => isDeclared({ waves: [each] }, path) && !isDeclared({ waves: later }, path),
    );
  });
  return unpassed.map(({ number }) => number);
}

/** What this wave, and each one that it must not break, is held to. */
function listTerms(task: Task, { number }: Wave): Record<string, string> {
  const terms = task.waves
    .filter((wave) => wave.number <= number)
    .flatMap((wave) => {
      const own = clausesOfWave(task, wave.number);
      const demands = wave.fields.filter(({ key }) => DEMANDS.test(key));
      return Object.entries({
        command: wave.command,
        mode: [fieldValue(wave.fields, "verification mode", "mode"), fieldValue(wave.fields, "execution mode")].join(
          " ",
        ),
        criteria: own.map((clause) => `AC${clause.number}`).join(", "),
        demands: demands.map(({ key, text, bullets }) => `${key}: ${[text, ...bullets].join(" ")}`).join("; "),
      }).map(([name, value]) => [`${name} of wave ${wave.number} in ${task.key}`, value?.trim() || "none"]);
    });
  return Object.fromEntries(terms);
}

/** The card's criteria as the task began. A card with no session id is the same task's while its goal is the same. */
export async function criteriaAt(
  snapshot: Snapshot,
  subject: string,
  project: Project,
): Promise<Criterion[] | undefined> {
  const task = readTask(project);
  const nameOf = ({ session, goal }: Card): string => session ?? goal;
  const card = await readFirstVersion(project, snapshot, task.layout.card, (text) => {
    const version = parseCard(text, task.layout.card);
    return nameOf(version) === nameOf(task.card) ? version : undefined;
  });
  return card && listCriteria(project, { ...task, card }, waveOf(task, Number(subject)), false);
}

/** Every clause of the task card. Only those that this wave answers for are decided. */
function listCriteria({ settings }: Project, task: Task, wave: Wave, isByCommand: boolean): WaveCriterion[] {
  const run = [wave.command, "npm test", ...[settings.tests ?? []].flat().map((suite) => suite.run)].join("\n");
  return task.card.clauses.map((clause) => {
    const waves = wavesFor(task, clause);
    const isOwn = waves.includes(wave.number);
    const { text, words, location } = clause;
    const literal = isOwn && isByCommand ? BY_COMMAND : undefined;
    const id = criterionId(task, wave.number, clause);
    const named = promisesOf(text).map((line) =>
      readLiteral(markBareCommands(line.replace(/^\W*(?:then|and)\W*? /i, ""))),
    );
    const notRun = named
      .flatMap(({ commands }) => commands.map(({ command }) => command))
      .filter((command) => !run.includes(command));
    return { id, idStem: idStem(task, wave.number), text, words, location, waves, judge: isOwn, literal, notRun };
  });
}

function commandWeakness(task: Task, wave: Wave, modes: Modes): string | undefined {
  // A measurement is decided by its figures.
  if (!wave.command || modes.includes("Measurement")) return undefined;
  const own = clausesOfWave(task, wave.number);
  return weaknessOf(wave.command, [...own.flatMap(({ text }) => promisesOf(text)), ...wave.checkpoints]);
}

/** Such a check would never run, and its criterion would pass without it. */
function assertChecksNameTask({ settings }: Project, task: Task, { number }: Wave): void {
  for (const clause of task.card.clauses) {
    const short = `wave-${number}#ac:${clause.number}`;
    if (settings.checks?.[short] === undefined) continue;
    const hint = `If it is for this task, rename it to ${criterionId(task, number, clause)}; otherwise remove it.`;
    throw new Refusal("UNKNOWN_CRITERION", `${SETTINGS_FILE}: the check ${short} names no task. ${hint}`);
  }
}

/** The working tree, with the outputs so far even where git ignores them or they count as bookkeeping. */
async function snapshotOutputs(project: Project, task: Task, wave: Wave): Promise<Snapshot> {
  const { snapshots, root, repository } = project;
  const declared = task.waves.filter(({ number }) => number <= wave.number).flatMap(({ outputs }) => outputs);
  const paths = unique(declared.map(({ path }) => path));
  const outside = paths.find((file) => /^(?:\.\.|\.git)(?:\/|$)/.test(file));
  if (outside) {
    const hint = "Declare a path inside it.";
    throw new Refusal(
      "OUTSIDE_REPOSITORY",
      `${task.layout.plan}: the output ${outside} is outside the repository's files. ${hint}`,
    );
  }
  const roots = unique(paths.map((file) => file.replace(/\/?[^/]*[*?{].*$/, ""))).filter(
    (file) => file && file !== ".",
  );
  const snapshot = await snapshots.workingTree(roots);
  const aside = roots.filter((file) => !project.isSource(file) || !project.isSource(`${file}/file`));
  if (aside.length === 0) return snapshot;
  const listed = await repository.git.records(["--literal-pathspecs", "ls-files", "-zco", "--", ...aside]);
  return snapshots.overlay(
    snapshot,
    root,
    listed.filter((file) => paths.some((each) => covers(each, file))),
  );
}

function describeWave({ card }: Task, wave: Wave, base: string | undefined): string {
  return [
    `The task's goal: ${card.goal || "not stated"}`,
    `The work under review is wave ${wave.number} (${wave.name}) of the task's plan. Later waves are not built yet.`,
    `Its outputs: ${[...wave.outputs.map(({ path }) => path), ...wave.others].join(", ") || "none"}`,
    ...wave.checkpoints.map((text) => `It should leave this true: ${text}`),
    ...(base ? [`The task began at commit ${base}; "git diff ${base}" shows its changes.`] : []),
  ].join("\n");
}

// What a run will do, as far as that is known before it starts.

interface Checking {
  wave: Wave;
  modes: Modes;
  weakness: string | undefined;
}

/** Whether the wave's command, or else the suites, will decide the criteria that have no check of their own. */
function isDecidedByCommand({ settings }: Project, { wave, modes, weakness }: Checking): boolean {
  if (settings.judge || needsReader(modes) || isIrreversible(wave)) return false;
  if (!wave.command) return modes.includes("Test") && [settings.tests ?? []].flat().length > 0;
  return !weakness;
}

/** The reviews that a run asks for if nothing fails first. */
function mostReviews(project: Project, task: Task, checking: Checking, extras: readonly Extra[]): number {
  const { wave, modes, weakness } = checking;
  const hasProseState = wave.checkpoints.length > 0 && (!wave.command || weakness !== undefined);
  const reviewed = modes.filter((mode) =>
    mode === "Observation" ? hasProseState : ["Audit", "Review", "Demonstration"].includes(mode),
  );
  const ofModes = isIrreversible(wave) ? 0 : reviewed.length;
  const hasExtras = extras.some(({ kind }) => kind === "admitted" || kind === "unexplained");
  const ofScope = hasExtras || outputsInQuestion(task, wave).length > 0 ? 1 : 0;
  return ofModes + ofScope + (roundOf(project, task, wave).used >= SANTA_AFTER ? 2 : 0);
}
