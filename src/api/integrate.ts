import { Refusal } from "../base/errors.ts";
import { shellQuote } from "../base/text.ts";
import { type Integration, integrate as integrateChange, OPTIONS } from "../gates/change/integrate.ts";
import type { ChangeReceipt } from "../gates/change/ladder.ts";
import { singleTarget } from "../gates/select.ts";
import type { Project } from "../repo/project.ts";
import { subjectState } from "../verify/subject-state.ts";
import { type CallOptions, openProject } from "./open.ts";
import { withSession } from "./session.ts";

export type { Integration };

export interface IntegrateOptions extends CallOptions {
  option: Integration["option"];
  /** The change's spec. Default: the newest approved one. */
  spec?: string;
}

/** Merges, opens a pull request for, or keeps a change that a person has signed off. */
export async function integrate({ option, spec, ...call }: IntegrateOptions): Promise<Integration> {
  if (!OPTIONS.includes(option) || OPTIONS.some((other) => other === spec)) {
    throw new Refusal("USAGE", "Choose one option: verdict integrate <merge|pr|keep> [spec]");
  }
  return withSession(await openProject(call), call, async ({ project, progress }) =>
    integrateChange(project, await currentReceipt(project, spec === undefined ? [] : [spec]), option, progress),
  );
}

async function currentReceipt(project: Project, subjects: string[]): Promise<ChangeReceipt> {
  const target = await singleTarget(project, { gate: "change", subjects });
  const { freshness, receipt, refusal, damaged } = await subjectState(project, target);
  if (refusal) throw refusal;
  const hint = `Run "verdict verify change ${shellQuote(target.subject)}", then sign off.`;
  if (damaged[0]) throw new Refusal("DAMAGED", `${damaged[0].path} ${damaged[0].message}. ${hint}`);
  if (freshness === "current") return receipt as unknown as ChangeReceipt;
  if (!receipt) throw new Refusal("NOT_CURRENT", `${target.subject} has never been verified. ${hint}`);
  const cause = `source, spec, plan or settings are not what was swept at ${receipt.short_revision}`;
  throw new Refusal("STALE", `The verdict on ${target.subject} is stale: ${cause}. ${hint}`);
}
