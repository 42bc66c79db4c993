import { Refusal } from "../base/errors.ts";
import { type Packed, packLedger } from "../ledger/pack.ts";
import { LEDGER_FOLDER, packPath } from "../ledger/paths.ts";
import type { Project } from "../repo/project.ts";
import { type CallOptions, openProject } from "./open.ts";
import { RECORDED_GATES } from "./recorded-subjects.ts";
import { withSession } from "./session.ts";

export type { Packed };

/** Folds every receipt but each subject's newest into compressed files, which every command still reads. */
export async function pack(options: CallOptions = {}): Promise<Packed> {
  return withSession(await openProject(options), options, async ({ project }) => {
    await assertPacksCanBeCommitted(project);
    return packLedger(project.ledger, RECORDED_GATES);
  });
}

/** The next commit would otherwise remove the receipts and leave out the pack that holds them. */
async function assertPacksCanBeCommitted({ repository: { git } }: Project): Promise<void> {
  const example = packPath("20260101T000000000Z", Buffer.alloc(0));
  if ((await git.attempt(["check-ignore", "--no-index", example])) === undefined) return;
  const tracked = await git.records(["ls-files", "-z", "--", `${LEDGER_FOLDER}/*Z-*.json`]);
  if (tracked.length === 0) return;
  const rule = await git.text(["check-ignore", "--no-index", "--verbose", example]);
  throw new Refusal(
    "PACKS_IGNORED",
    `git tracks your receipts but would ignore their pack (${rule.split("\t", 1)[0]}). Change that rule, then pack again.`,
  );
}
