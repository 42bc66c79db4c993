import { orRefusal, Refusal } from "../../base/errors.ts";
import type { WaveDetails } from "../../generated/wave.ts";
import type { Project } from "../../repo/project.ts";
import type { Listed, Workflow } from "../../verify/gate.ts";
import { attest, findApproval, holdForReview } from "./loop.ts";
import { criteriaAt, prepare } from "./prepare.ts";
import { readTask } from "./read/task.ts";
import type { PreparedWave } from "./sheet.ts";
import { landed, triggered, waveOfWord } from "./triggers.ts";
import { closingText, renderView, sweepOf } from "./view.ts";

export const waveGate: Workflow<WaveDetails, PreparedWave> = {
  kind: "workflow",
  async subjects(_request, words) {
    return (words.length > 0 ? words : [""]).map((word) => {
      const subject = waveOfWord(word);
      if (subject) return subject;
      const cause = word && `"${word}" is no wave number. `;
      throw new Refusal("USAGE", `${cause}Name a wave by its number, as in "verdict verify wave 1", or give --all.`);
    });
  },
  list,
  inspect: prepare,
  prepare,
  verify: async (run, prepared) => (await import("./verify.ts")).verify(run, prepared),
  criteriaAt,
  holdForReview,
  attest,
  findApproval,
  views: (receipts) => receipts.map((receipt) => ({ path: receipt.details.view, content: renderView(receipt) })),
  subjectOfCriterion: (id) => /^wave-([1-9]\d*)#/.exec(id)?.[1],

  triggered,
  landed,
  address: (subject) => ({ payload: { wave: Number(subject) } }),
  announce: (receipt) => ({
    session_id: receipt.details.session_id,
    report_path: receipt.details.view,
    revise_cycles_used: receipt.details.cycles_used,
    pre_archive_sweep: sweepOf(receipt),
  }),
  closing: (receipt, { settings }) => closingText(receipt, settings.views !== "off"),
};

/** Every wave of the current task. An unfinished one is listed too, so that `check` does not pass without it. */
async function list(project: Project): Promise<Listed[]> {
  const task = await orRefusal(() => readTask(project));
  if (task instanceof Refusal) return [{ subject: "wave", skip: task.message.replace(/\.$/, "") }];
  return task.waves.map(({ number }) => ({ subject: String(number) }));
}
