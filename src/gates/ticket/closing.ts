import { plural } from "../../base/text.ts";
import type { Project } from "../../project/project.ts";
import { ruleNotesOf } from "./caveats.ts";
import { type TicketReceipt, verdictPath } from "./vault/history.ts";
import { PREFERENCE_FILE, SCHEMA_FILE } from "./vault/vault.ts";

const PROOFS = { test_output: "the tests", lint_output: "lint" };

/** The last lines of the operator's summary: what holds the ticket back, where the verdict is, and the suggestion. */
export function closing(receipt: TicketReceipt, project: Project): string {
  if (receipt.outcome === "blocked") {
    const files = receipt.details.withdrawn
      ? "The vault's approval was of other content, so its files were removed"
      : "Any files in the vault are from an earlier run";
    return `This is no verdict. ${files}. Run "verdict verify ticket ${receipt.subject}" again.`;
  }
  const hasPassed = receipt.outcome === "pass";
  const obstacles = hasPassed ? obstaclesIn(receipt) : [];
  const open = hasPassed ? receipt.findings.filter(({ route }) => route !== "accept").length : 0;
  const warning =
    obstacles.length > 0
      ? `Not done, although neither stage escalated: ${obstacles.join("; ")}.\n`
      : open > 0
        ? `Still open: ${plural(open, "finding")} above, none critical.\n`
        : "";
  const suggestion = hasPassed && obstacles.length === 0 ? "done" : "escalate";
  return `${warning}${whereWritten(receipt, project)} Suggested ticket status: ${suggestion}.`;
}

/** What the status table has no column for, and what nobody should close a ticket over. */
function obstaclesIn({ details: { proof, assessment } }: TicketReceipt): string[] {
  const proofs = (["test_output", "lint_output"] as const).flatMap((name) => {
    const { result } = proof[name];
    if (result === "passed" || result === "not_configured") return [];
    return `${PROOFS[name]} ${result === "failed" ? "failed" : "gave no result"}`;
  });
  const violated = ruleNotesOf(assessment).filter(({ state }) => state === "violation");
  const unchecked = assessment.follow_up?.filter(({ state }) => state === "unchecked").length ?? 0;
  return [
    ...proofs,
    ...violated.map(({ number }) => `rule ${number} is violated`),
    ...(unchecked > 0 ? [`${plural(unchecked, "earlier finding")} could not be checked again`] : []),
  ];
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
