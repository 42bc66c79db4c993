import type { FeatureDetails } from "../../generated/feature.ts";
import { isLedgerFile, receiptPath } from "../../ledger/paths.ts";
import type { Publishing } from "../../verify/gate.ts";
import { publishFiles } from "./publication/publish.ts";

/** Applies the publication policy to a run's own files. */
export async function publishRun({
  project,
  receipt,
  files,
  progress,
}: Publishing<FeatureDetails>): Promise<Record<string, unknown>> {
  const result = await publishFiles({
    repository: project.repository,
    files,
    isOurs: (file) => isLedgerFile(file) || (file.includes("/_verify/") && !project.isSource(file)),
    branch: receipt.details.branch,
    message: `Verify ${receipt.subject} at ${receipt.short_revision}: ${receipt.label}`,
    receiptPath: receiptPath(receipt),
    progress,
  });
  return { ...result };
}
