import { filterInTurn } from "../../base/collections.ts";
import { fenced } from "../../base/markdown/write.ts";
import { listSome } from "../../base/text.ts";
import type { Decision } from "../../generated/receipt.ts";
import type { WaveMode, WaveVisual } from "../../generated/wave.ts";
import { isBlankFile } from "../files.ts";
import { isReady, type Proof, recheckEarlierWaves, runDiagnostics, runProof, runSuites } from "./commands.ts";
import { isRunnable } from "./read/outputs.ts";
import { askReviewer, placeOf } from "./review.ts";
import type { Context, Fault } from "./sheet.ts";
import { verifyVisually } from "./visual/verify.ts";

export interface ModeRun {
  proof?: Proof;
  visual?: WaveVisual;
}

type Step = (context: Context, seen: { proof?: Proof; decisions: readonly Decision[] }) => Promise<void>;

const MOCKED = /(?<!no[-_]|without[-_ ])(?<![a-z])(?:mock|stub|fake)(?:s|ed)?(?![a-z]|=(?:0|false|off))/i;
const STEPS: Record<WaveMode, Step> = {
  Test: test,
  Observation: observation,
  // The command's figures were compared with the thresholds as it ran.
  Measurement: async () => {},
  Audit: audit,
  Review: review,
  Demonstration: demonstration,
  Attestation: async ({ sheet }) => sheet.wait("attestation", "The plan asks for a person to confirm this wave."),
};

/** Runs the declared modes. The command and the suites run in every mode, and the first failure ends the rest. */
export async function runMode(context: Context, decisions: readonly Decision[]): Promise<ModeRun> {
  const { sheet, modes } = context;
  if (!(await isReady(context))) return {};
  if (modes.includes("Test")) await runDiagnostics(context);
  if (sheet.hasFailed) return {};
  const command = await runProof(context);
  const suites = sheet.hasFailed ? undefined : await runSuites(context);
  if (!sheet.hasFailed) await recheckEarlierWaves(context);
  const proof = command ?? (modes.includes("Test") ? suites : undefined);
  const visual = sheet.hasFailed ? undefined : await verifyVisually(context);
  for (const mode of modes) if (!sheet.hasFailed) await STEPS[mode](context, { proof, decisions });
  return { proof, visual };
}

function isDecided(decisions: readonly Decision[], by?: Decision["by"]): boolean {
  return decisions.length > 0 && decisions.every((each) => each.verdict === "pass" && (!by || each.by === by));
}

async function test({ sheet }: Context, { proof, decisions }: Parameters<Step>[1]): Promise<void> {
  if (proof || isDecided(decisions, "check")) return;
  sheet.wait("attestation", "The wave has no command or test that can be run, so a person must confirm it.");
}

async function observation(context: Context, { proof, decisions }: Parameters<Step>[1]): Promise<void> {
  const { sheet, wave, snapshot } = context;
  const paths = wave.outputs.filter(({ action }) => action !== "delete");
  const runnable = paths.map(({ path }) => path).filter(isRunnable);
  if (runnable.length > 0) {
    const summary = `Observation is too weak a mode for runnable output (${listSome(runnable)}). Use Test or Demonstration.`;
    sheet.advise("weak-mode", summary, wave.location);
  }
  const empty = await filterInTurn(
    paths,
    async ({ path, note }) => !/empty/i.test(note) && isBlankFile(snapshot, path),
  );
  const fix = `It should be in the state that the plan describes${wave.checkpoints[0] ? `: ${wave.checkpoints[0]}` : "."}`;
  const faults = empty.map(
    ({ path }): Fault => ({ severity: "P1", location: path, summary: `The artifact ${path} is empty.`, fix }),
  );
  const subject = { id: "observation", description: "Artifacts are present and not empty", tier: 1 } as const;
  const names = paths.map(({ path }) => path);
  if (names.length > 0) sheet.record(subject, listSome(names, 10), faults);
  if (faults.length > 0 || (proof && !proof.weak)) return;
  if (wave.checkpoints.length === 0) {
    if (!isDecided(decisions)) sheet.partial ??= "The artifacts exist, but the plan names no state to look for.";
    return;
  }
  const state = { id: "state", description: "Artifacts are in the expected state", tier: 3 } as const;
  if (!context.run.judge && isDecided(decisions)) {
    return sheet.skip(state, "no judge read the checkpoint; only the criteria's own checks count");
  }
  const brief =
    "Look at each of this wave's outputs. Report each one that is not in the state that the wave should leave.";
  await askReviewer(context, state, { task: "observation", brief: [brief] });
}

async function audit(context: Context, { decisions }: Parameters<Step>[1]): Promise<void> {
  const subject = { id: "audit", description: "No artifact violates a criterion", tier: 3 } as const;
  if (!context.run.judge && decisions.length > 0) {
    return context.sheet.skip(subject, "no judge read the outputs; only the criteria's own checks count");
  }
  const brief =
    "Audit each of this wave's outputs against each of its criteria, and against what the wave should leave true. Report every violation, with its criterion.";
  await askReviewer(context, subject, { task: "audit", brief: [brief] });
}

async function review(context: Context): Promise<void> {
  const brief =
    "Review this wave's outputs as a sceptic who expects a defect. Are they correct, safe, and what the criteria ask for? For a page, is its design deliberate?";
  await askReviewer(context, { id: "review", description: "Review", tier: 3 }, { task: "wave-review", brief: [brief] });
}

async function demonstration(context: Context, { proof }: Parameters<Step>[1]): Promise<void> {
  const { sheet, wave, run } = context;
  const subject = { id: "demonstration", description: "The behaviour shows under real conditions", tier: 3 } as const;
  const wasSeenLive = sheet.checks.some(({ id, result }) => id === "visual" && result === "PASS");
  const isWeb = sheet.checks.some(({ id }) => id === "visual");
  if (!proof && !wasSeenLive && !(isWeb && run.judge)) {
    return sheet.wait("attestation", "The wave has no command that demonstrates it, so a person must confirm it.");
  }
  const mock = MOCKED.exec(wave.command ?? "")?.[0];
  if (mock) {
    const fix = `It should show the behaviour of ${placeOf(context)} under real conditions. Change the verification_command.`;
    const summary = `The demonstration runs against a ${mock.toLowerCase()}: \`${wave.command}\`.`;
    return sheet.record({ ...subject, tier: 1 }, "", [{ severity: "P1", summary, fix, location: wave.location }]);
  }
  if (!run.judge) return sheet.skip(subject, "no judge looked for mocks behind the command");
  const brief =
    "Decide whether this demonstration shows the wave's behaviour under real conditions. Read what it runs. Report any mock or stand-in, and anything that happened in place of the promised behaviour.";
  const shown = proof
    ? `${proof.summary}\n${proof.output ?? ""}`
    : "No command was run. Judge the page from its source.";
  await askReviewer(context, subject, { task: "demonstration", brief: [brief, fenced(shown, "text")] });
}
