import type { FeatureDetails } from "../../generated/feature.ts";
import type { History } from "../../ledger/history.ts";
import type { View } from "../../ledger/projector.ts";
import { indexOf, keepOtherRows, renderIndex } from "./index-file.ts";
import { indexPath, reportPath } from "./paths.ts";
import { type FeatureReceipt, renderReport } from "./report.ts";

/** A report for each commit, from its last receipt, and the index of all runs. */
export function views(receipts: readonly FeatureReceipt[]): View[] {
  const slug = receipts[0]?.subject ?? "";
  const lastOnCommit = new Map(receipts.map((receipt) => [receipt.short_revision, receipt]));
  return [...[...lastOnCommit.values()].map(reportView), indexView(slug, renderIndex(slug, receipts))];
}

export function newestViews(receipt: FeatureReceipt, history: History<FeatureDetails>): View[] {
  return [reportView(receipt), indexView(receipt.subject, indexOf(receipt.subject, history, receipt))];
}

function reportView(receipt: FeatureReceipt): View {
  return {
    path: reportPath(receipt.subject, receipt.short_revision),
    // Many are asked only for their path.
    get content(): string {
      return renderReport(receipt);
    },
  };
}

function indexView(slug: string, index: string): View {
  return { path: indexPath(slug), content: index, keep: (onDisk) => keepOtherRows(index, onDisk) };
}
