import { Redactor } from "../base/redact.ts";
import { learnIgnoredFiles } from "../execution/checkout/secrets.ts";
import { auditLedger, type Problem } from "../ledger/audit.ts";
import { findLoss, isPermanent, isReceiptFile } from "../ledger/losses.ts";
import { LEDGER_FOLDER } from "../ledger/paths.ts";
import { auditSignatures } from "../ledger/signing/audit.ts";
import type { Project } from "../repo/project.ts";
import { baselineOf } from "./baseline.ts";
import { type CallOptions, openProject } from "./open.ts";
import { RECORDED_GATES } from "./recorded-subjects.ts";

export interface Audited {
  ok: boolean;
  /** How many of each were checked. */
  receipts: number;
  evidence: number;
  signatures: number;
  problems: Problem[];
}

/** Checks digests, links, evidence and signatures, and looks for secrets. No link leads to the newest receipt, so only `since` notices its loss. */
export async function audit(options: CallOptions & { since?: string } = {}): Promise<Audited> {
  const project = await openProject(options, true);
  const lost = options.since === undefined ? [] : await lostSince(project, options.since);
  const redactor = new Redactor();
  await learnIgnoredFiles(redactor, project.root);
  const found = auditLedger(project.root, RECORDED_GATES, redactor);
  const named = new Set(found.problems.map((problem) => problem.path));
  const signed = auditSignatures(project.ledger);
  const problems = [...found.problems, ...lost.filter((problem) => !named.has(problem.path)), ...signed.problems];
  return { ok: problems.length === 0, ...found, signatures: signed.signatures, problems };
}

/** The ledger files that the base or any commit since has held, and that are now gone or hold another receipt. */
async function lostSince(project: Project, ref: string): Promise<Problem[]> {
  const { git } = project.repository;
  const base = await baselineOf(project, ref);
  const raw = ["-z", "--raw", "--no-abbrev", "--no-renames", "--no-ext-diff", "--diff-filter=DMT"];
  const [committed, uncommitted] = await Promise.all([
    git.records(["log", "--format=", "--full-history", "-m", ...raw, `${base.commit}..HEAD`, "--", LEDGER_FOLDER]),
    git.records(["diff", ...raw, "HEAD", "--", LEDGER_FOLDER]),
  ]);
  // Newest first, so each file ends up with the earliest content that it had.
  const changes = [...uncommitted, ...committed];
  const originals = new Map<string, string>();
  for (const [index, file] of changes.entries()) {
    if (isPermanent(file)) originals.set(file, changes[index - 1]?.split(" ")[2] ?? "");
  }
  const receipts = [...originals].filter(([file]) => isReceiptFile(file));
  const contents = await git.objects(receipts.map(([, id]) => id));
  const earlier = new Map(receipts.map(([file], index) => [file, contents[index]]));
  return [...originals.keys()].flatMap((file) => findLoss(project.ledger, file, earlier.get(file), ref));
}
