import { messageOf, orRefusal, Refusal } from "../../../base/errors.ts";
import { Redactor } from "../../../base/redact.ts";
import { listSome, oneLine, truncate } from "../../../base/text.ts";
import { learnIgnoredFiles } from "../../../execution/checkout/secrets.ts";
import type { FeatureDetails } from "../../../generated/feature.ts";
import { isLedgerFile, receiptPath } from "../../../ledger/paths.ts";
import type { Publishing } from "../../../verify/gate.ts";
import { commit, type PublicationRequest, push, stage } from "./actions.ts";
import { type Action, type Policy, resolvePolicy } from "./policy.ts";

type PublicationResult = {
  resolved_actions: string[];
  executed_actions: string[];
  skipped_actions: { action: string; reason: string }[];
  commit_sha: string | null;
  push_target: string | null;
  policy_sources?: unknown[];
};

const LONGEST_REASON = 500;

/** Applies the publication policy to a run's own files. What cannot be done safely is recorded, never thrown. */
export async function publishFiles(request: PublicationRequest): Promise<PublicationResult> {
  const result: PublicationResult = {
    resolved_actions: [],
    executed_actions: [],
    skipped_actions: [],
    commit_sha: null,
    push_target: null,
  };
  const redactor = new Redactor();
  redactor.addFolder(request.repository.root, ".");
  const skip = (action: Action, reason: string): void => {
    result.skipped_actions.push({ action, reason: truncate(oneLine(redactor.text(reason)), LONGEST_REASON) });
  };

  const policy = await orRefusal(() => resolvePolicy(request.repository.root));
  if (policy instanceof Refusal) {
    skip("stage", policy.message);
    request.progress(`Publication: skipped. ${policy.message}`);
    return result;
  }
  // The user's git hooks run next, and what they print goes into the event.
  if (policy.actions.length > 0) await learnIgnoredFiles(redactor, request.repository.root);
  result.resolved_actions = [...policy.actions];
  if (policy.source) result.policy_sources = [policy.source];

  const perform: Record<Action, () => Promise<void>> = {
    stage: async () => {
      const ignored = await stage(request);
      if (ignored.length > 0) skip("stage", `ignored by git: ${listSome(ignored)}`);
    },
    commit: async () => {
      result.commit_sha = await commit(request);
    },
    push: async () => {
      result.push_target = await push(request, policy, result.commit_sha as string);
    },
  };
  for (const [index, action] of policy.actions.entries()) {
    try {
      await perform[action]();
      result.executed_actions.push(action);
    } catch (error) {
      skip(action, messageOf(error));
      for (const later of policy.actions.slice(index + 1)) skip(later, `${action} was skipped: ${messageOf(error)}`);
      break;
    }
  }
  for (const line of disclosure(policy, result, request.files)) request.progress(line);
  return result;
}

function disclosure({ actions, source, warnings }: Policy, result: PublicationResult, files: string[]): string[] {
  const origin = source ? `from ${source.path} (${source.key})` : "(none is set)";
  const heading = `Publication policy: [${actions.join(", ")}] ${origin}`;
  if (actions.length === 0) return [...warnings, `${heading}; nothing is staged.`];
  const detail: Record<string, string> = {
    commit: ` ${result.commit_sha?.slice(0, 12)}`,
    push: ` to ${result.push_target}`,
  };
  return [
    ...warnings,
    heading,
    `  executed: ${result.executed_actions.map((action) => action + (detail[action] ?? "")).join(", ") || "nothing"}`,
    ...result.skipped_actions.map(({ action, reason }) => `  skipped ${action}: ${reason}`),
    ...files.map((file) => `  manifest: ${oneLine(file)}`),
  ];
}

/** Publishes a Feature's receipt, evidence and reports. */
export function publishRun({
  project,
  receipt,
  files,
  progress,
}: Publishing<FeatureDetails>): Promise<PublicationResult> {
  return publishFiles({
    repository: project.repository,
    files,
    isOurs: (file) => isLedgerFile(file) || (file.includes("/_verify/") && !project.isSource(file)),
    branch: receipt.details.branch,
    message: `Verify ${receipt.subject} at ${receipt.short_revision}: ${receipt.label}`,
    receiptPath: receiptPath(receipt),
    progress,
  });
}
