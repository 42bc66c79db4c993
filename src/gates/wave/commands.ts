import { printable } from "../../base/text.ts";
import { type CheckResult, combineChecks } from "../../execution/checks/check.ts";
import { byExitCode, byExitCodeIfTestsRan, type Observation } from "../../execution/checks/command.ts";
import { runProjectSuites } from "../../execution/checks/project-suites.ts";
import { filesUnder, passedByCommand, verdictsOf } from "./files.ts";
import { figuresIn, meets, modesOf, suiteMayFail, thresholdsOf } from "./read/demands.ts";
import { fieldValue } from "./read/fields.ts";
import { covers } from "./read/outputs.ts";
import { failureLineIn } from "./red-flags.ts";
import { placeOf } from "./review.ts";
import { type Context, type Fault, shortName } from "./sheet.ts";

/** What the wave's own command showed. A `weak` pass decides nothing. */
export interface Proof extends CheckResult {
  weak?: string;
  /** The end of what it printed. */
  output?: string;
}

/** Whether the services that the wave's `ready` command asks after are there. */
export async function isReady(context: Context): Promise<boolean> {
  const command = fieldValue(context.wave.fields, "ready");
  if (!command) return true;
  const { status, summary, evidence } = byExitCode(await exec(context, command));
  if (status === "passed") return true;
  context.sheet.skip({ id: "ready", description: "The wave's services are ready", tier: 1 }, summary, evidence);
  context.sheet.wait("service", `A service that the wave needs is not ready: ${summary}`);
  return false;
}

/** The wave's `diagnostics` command, else the project's `lint`. */
export async function runDiagnostics(context: Context): Promise<void> {
  const own = fieldValue(context.wave.fields, "diagnostics", "diagnostics command");
  const command = own ?? context.run.project.settings.lint;
  if (!command) return;
  const observed = await exec(context, command, own ? undefined : ".");
  recordCommand(context, "diagnostics", "Diagnostics are clean", byExitCode(observed));
}

/** Runs the verification command, and reads its output as well as its exit status. Undefined if there is none to run. */
export async function runProof(context: Context): Promise<Proof | undefined> {
  const { sheet, wave, weakness: weak } = context;
  if (!wave.command) return undefined;
  const subject = { id: "command", description: "Verification command", tier: 1 } as const;
  const observed = await exec(context, wave.command);
  if (wave.fromProse && observed.ending === "missing") {
    sheet.skip(subject, `\`${wave.command}\`, from the plan's prose, could not start`, [observed.evidence]);
    return undefined;
  }
  const result = readOutput(context, observed);
  if (weak) sheet.advise("weak-command", `The verification command proves little: ${weak}.`, wave.location);
  if (weak && result.status === "passed") sheet.skip(subject, `${result.summary}, but ${weak}`, result.evidence);
  else recordCommand(context, subject.id, subject.description, result);
  return { ...result, weak, output: observed.output.slice(-4_000) };
}

/** Runs the project's suites. Gives their result where the settings name them, as it may then stand in for a command. */
export async function runSuites(context: Context): Promise<CheckResult | undefined> {
  const { run, sheet, wave, task } = context;
  const configured = [run.project.settings.tests ?? []].flat().map((suite) => suite.run);
  const commands = configured.length > 0 ? configured : ["npm test"];
  const hasJustRun = task.layout.home === "." && commands.every((command) => command === wave.command);
  if (hasJustRun) return undefined;
  const { runs, unseen } = await runProjectSuites(run);
  sheet.unseen.push(...unseen);
  for (const { name, result } of runs) {
    const subject = { id: `suite:${name}`, description: `The suite "${name}"`, tier: 1 } as const;
    if (result.status === "failed" && suiteMayFail(wave)) {
      sheet.skip(subject, `it fails, as the plan allows: ${result.summary}`, result.evidence);
      sheet.partial ??= "The project's suite is red.";
    } else recordCommand(context, subject.id, subject.description, result);
  }
  return configured.length > 0 ? combineChecks(runs.map(({ result }) => result)) : undefined;
}

/** A wave must not undo an earlier one. Their outputs must still exist, and the commands that they passed must still pass. */
export async function recheckEarlierWaves(context: Context): Promise<void> {
  const { run, sheet, task, snapshot } = context;
  const built = task.waves.filter(({ number }) => number <= context.wave.number);
  const files = await snapshot.files();
  for (const wave of built.slice(0, -1)) {
    const [id, description] = [`wave-${wave.number}`, `Wave ${wave.number} still holds`];
    const made = wave.outputs.filter(({ action }) => action !== "delete");
    const later = built.filter(({ number }) => number > wave.number).flatMap(({ outputs }) => outputs);
    const kept = made.filter(({ path }) => !later.some((each) => each.action === "delete" && covers(each.path, path)));
    const lost = kept.find(({ path }) => filesUnder(files, path).length === 0)?.path;
    if (lost) {
      const summary = `${lost}, an output of wave ${wave.number}, is gone.`;
      sheet.record({ id, description, tier: 1 }, "", [{ severity: "P0", location: lost, summary, fix: "Restore it." }]);
    }
    const receipt = verdictsOf(run.project, task, wave.number).at(-1);
    // A command describes a state that is gone once the plan has deleted one of its files.
    if (lost || !receipt || !passedByCommand(receipt) || kept.length < made.length) continue;
    const earlier = { ...context, wave, thresholds: modesOf(wave).includes("Measurement") ? thresholdsOf(wave) : [] };
    if (!wave.command || !(await isReady(earlier))) continue;
    recordCommand(earlier, id, description, readOutput(earlier, await exec(earlier, wave.command)));
  }
}

export function recordCommand(context: Context, id: string, description: string, result: CheckResult): void {
  const { sheet, wave, own } = context;
  const { status, summary, evidence, rerun } = result;
  const subject = { id, description, tier: 1 } as const;
  if (status === "unavailable") {
    sheet.skip(subject, summary, evidence);
    sheet.wait("service", summary);
    return;
  }
  const criteria = own.map(shortName).join(", ");
  const [checkpoint] = id === "command" ? wave.checkpoints : [];
  const fault: Fault = {
    severity: "P1",
    summary: `${description}${criteria && id === "command" ? ` for ${criteria}` : ""}: ${summary}`,
    fix: `${checkpoint ? `This should hold: ${checkpoint.replace(/\.$/, "")}. ` : ""}Find the cause, then make \`${rerun}\` pass.`,
    location: placeOf(context),
  };
  sheet.record(subject, summary, status === "passed" ? [] : [fault], evidence);
}

async function exec({ run, task }: Context, command: string, folder = task.layout.home): Promise<Observation> {
  run.progress(`Running ${command}`);
  await run.executor.reset();
  return run.executor.exec(command, { cwd: folder });
}

function readOutput({ wave, thresholds }: Context, observed: Observation): CheckResult {
  const result = byExitCodeIfTestsRan(observed);
  const output = printable(observed.output);
  if (result.status !== "passed") return result;
  const but = (status: CheckResult["status"], what: string): CheckResult => ({
    ...result,
    status,
    summary: `${result.summary}, but ${what}`,
  });
  const failure = failureLineIn(output);
  if (failure) return but("failed", `its output reports a failure (I10): ${failure}`);
  const prints = wave.fromProse?.prints;
  if (prints && !new RegExp(`\\b${prints}\\b`, "i").test(output)) return but("failed", `it did not print ${prints}`);
  const measured: string[] = [];
  for (const threshold of thresholds) {
    const figures = figuresIn(printable(observed.stdout), threshold);
    if (figures.length === 0) return but("unobserved", `it printed no figure to compare with ${threshold.text}`);
    const seen = `measured ${figures.join(", ")} against the threshold ${threshold.text}`;
    if (!figures.every((figure) => meets(figure, threshold))) return but("failed", seen);
    measured.push(seen);
  }
  return { ...result, summary: [result.summary, ...measured].join("; ") };
}
