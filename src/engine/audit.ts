import fs from "node:fs";
import path from "node:path";
import { GATES } from "../gates/list.ts";
import { auditLedger, type LedgerAudit, type Problem } from "../ledger/audit.ts";
import { isLedgerFile, LEDGER_FOLDER } from "../ledger/paths.ts";
import { isDamage, parseReceipt, readReceipt } from "../ledger/receipt.ts";
import type { Project } from "../project/project.ts";
import { baselineOf } from "./baseline.ts";
import { type CallOptions, openProject } from "./open.ts";

export interface Audited extends LedgerAudit {
  ok: boolean;
}

/** Checks schemas, digests, parent links and evidence. No link leads to the newest receipt, so only `since` notices its loss. */
export async function audit(options: CallOptions & { since?: string } = {}): Promise<Audited> {
  const project = await openProject(options, true);
  const lost = options.since === undefined ? [] : await lostSince(project, options.since);
  const found = auditLedger(
    project.root,
    GATES.map(({ name }) => name),
  );
  const named = new Set(found.problems.map((problem) => problem.path));
  const problems = [...found.problems, ...lost.filter((problem) => !named.has(problem.path))];
  return { ok: problems.length === 0, ...found, problems };
}

/** The ledger files that the base or any commit since has held, and that are now gone or hold another receipt. */
async function lostSince(project: Project, ref: string): Promise<Problem[]> {
  const {
    root,
    repository: { git },
  } = project;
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
    if (isLedgerFile(file)) originals.set(file, changes[index - 1]?.split(" ")[2] ?? "");
  }
  const contents = await git.objects([...originals.values()]);
  return [...originals.keys()].flatMap((file, index): Problem[] => {
    if (!fs.existsSync(path.join(root, file)))
      return [{ path: file, code: "REMOVED", message: `was removed since ${ref}` }];
    const [before, now] = [parseReceipt(contents[index] ?? Buffer.alloc(0), file), readReceipt(root, file)];
    const isReplaced = !isDamage(before) && !isDamage(now) && before.digest !== now.digest;
    return isReplaced ? [{ path: file, code: "EDITED", message: `was rewritten since ${ref}, digest and all` }] : [];
  });
}
