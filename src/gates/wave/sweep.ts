import path from "node:path";
import { unique } from "../../base/collections.ts";
import { readText } from "../../base/files.ts";
import type { Decision } from "../../generated/receipt.ts";
import type { WaveSweep } from "../../generated/wave.ts";
import { filesUnder, verdictsOf } from "./files.ts";
import { isNameOf, namesIn } from "./read/outputs.ts";
import { criterionId, isNamedIn, wavesFor } from "./read/task.ts";
import type { Context } from "./sheet.ts";

/**
 * The look over the whole task before it is archived, made with the last wave and with any wave verified after it.
 * It is shown only if this wave passes or is approved, so it takes that as given.
 */
export async function sweep(context: Context, criteria: readonly Decision[]): Promise<WaveSweep | undefined> {
  const { run, task, wave } = context;
  const last = task.waves.at(-1) ?? wave;
  if (last !== wave && verdictsOf(run.project, task, last.number).at(-1)?.outcome !== "pass") return undefined;
  const files = await context.snapshot.files();
  return {
    completeness: gapsIn(context, criteria),
    correctness: untraced(context, files),
    coherence: misnamed(context, files),
  };
}

function gapsIn({ run, task, wave }: Context, criteria: readonly Decision[]): string[] {
  const gaps: string[] = [];
  const met = new Set(
    criteria.filter(({ verdict, cause }) => verdict === "pass" || cause === "unbound").map(({ id }) => id),
  );
  for (const { number } of task.waves.filter((each) => each !== wave)) {
    const receipt = verdictsOf(run.project, task, number).at(-1);
    if (!receipt) gaps.push(`Wave ${number} has no verification receipt.`);
    else if (receipt.outcome !== "pass") gaps.push(`Wave ${number} is ${receipt.label}.`);
    else if (receipt.details.hold?.cause === "cycles")
      gaps.push(`Wave ${number} went on by attestation, after its cycles were spent.`);
    const passed = receipt?.criteria.filter(({ verdict }) => verdict === "pass") ?? [];
    // A criterion that was reworded since has not been shown to hold.
    for (const { id, text } of passed) if (task.card.clauses.some((clause) => clause.text === text)) met.add(id);
  }
  for (const clause of task.card.clauses) {
    const waves = wavesFor(task, clause);
    if (waves.length === 0) gaps.push(`AC${clause.number} is covered by no wave.`);
    else if (!waves.every((number) => met.has(criterionId(task, number, clause))))
      gaps.push(`AC${clause.number} has not been shown to hold.`);
  }
  return gaps;
}

function untraced({ task }: Context, files: ReadonlyMap<string, unknown>): string[] {
  const { clauses } = task.card;
  const finalOutputs = new Map(
    task.waves.flatMap((wave) => wave.outputs.map((output) => [output.path, { wave, output }])),
  );
  return [...finalOutputs].flatMap(([file, { wave, output }]) => {
    if (output.action !== "delete" && filesUnder(files, file).length === 0)
      return `${file}, an output of wave ${wave.number}, is gone.`;
    const isTraced = clauses.some((clause) => wave.cites.includes(clause.number) || isNamedIn(clause, file));
    return isTraced ? [] : `${file} traces to no criterion.`;
  });
}

/** Names in the card and in `decisions.md` that no file bears as written. */
function misnamed({ run, task }: Context, files: ReadonlyMap<string, unknown>): string[] {
  const { workspace, home } = task.layout;
  const decisions = unique(
    [workspace, `${workspace}/plans`, home].map((folder) => path.posix.join(folder, "decisions.md")),
  );
  const texts = [
    ...task.card.clauses.map(({ number, text }) => ({ source: `AC${number}`, text })),
    ...decisions.map((source) => ({ source, text: readText(run.project.root, source) ?? "" })),
  ];
  const paths = [...files.keys()];
  const loosely = (name: string): string => name.toLowerCase().replace(/[-_]/g, "");
  return texts.flatMap(({ source, text }) =>
    namesIn(text).flatMap((name) => {
      if (paths.some((file) => isNameOf(name, file))) return [];
      const twin = paths.find((file) => isNameOf(loosely(name), loosely(file)));
      if (twin) return `${source} names ${name}, but the file is ${twin}.`;
      return /^[\w-][\w./-]*\/[\w.-]+\.\w+$/.test(name) && !name.startsWith(workspace)
        ? `${source} names ${name}, which does not exist.`
        : [];
    }),
  );
}
