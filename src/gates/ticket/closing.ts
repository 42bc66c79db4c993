import { plural } from "../../base/text.ts";
import type { Project } from "../../repo/project.ts";
import { operatorNote, waitsForOperator } from "./operator.ts";
import { type TicketReceipt, verdictPath } from "./vault/history.ts";
import { PREFERENCE_FILE, SCHEMA_FILE } from "./vault/vault.ts";

/** The last lines of the operator's summary: what holds the ticket back, where the verdict is, and the suggestion. */
export function closing(receipt: TicketReceipt, project: Project): string {
  if (receipt.outcome === "blocked" && !waitsForOperator(receipt)) {
    const files = receipt.details.withdrawn
      ? "The vault's approval was of other content, so its files were removed"
      : "Any files in the vault are from an earlier run";
    return `This is no verdict. ${files}. Run "verdict verify ticket ${receipt.subject}" again.`;
  }
  const isDone = receipt.outcome === "pass";
  const { decided } = receipt.details.assessment;
  const open = decided ? 0 : receipt.findings.filter(({ route }) => route === "auto-fix").length;
  const suggestion = !isDone ? "escalate" : open > 0 ? "in_progress" : "done";
  const isUnread = !receipt.details.assessment.spec.reviewed;
  return [
    operatorNote(receipt),
    isDone && open > 0 && `Still open: ${plural(open, "finding")} above. Commit the fixes, then verify again.`,
    isDone && isUnread && "Only checks ran: no reviewer has read the code.",
    `${whereWritten(receipt, project)} Suggested ticket status: ${suggestion}.`,
  ]
    .filter(Boolean)
    .join("\n");
}

function whereWritten({ subject, details }: TicketReceipt, { settings }: Project): string {
  const unwritten = {
    absent: `${SCHEMA_FILE} does not exist`,
    disabled: `${PREFERENCE_FILE} disables them`,
    active: settings.views === "off" ? "verdict.yaml turns views off" : undefined,
  }[details.vault];
  if (unwritten) return `No verdict files were written: ${unwritten}.`;
  const craft = details.assessment.craft.status === "skipped" ? "" : `, ${subject}-craft-quality.md`;
  const files = `${verdictPath(subject, "combined")} (combined), ${subject}-spec-compliance.md${craft}`;
  return `Verdicts written to ${files}. Mission-control will pick up state transitions per its own rules.`;
}
