import { childEnvironment } from "../../base/environment.ts";
import { Refusal } from "../../base/errors.ts";
import { inlineCode, inlineText } from "../../base/markdown/write.ts";
import { type ProcessOptions, runProcess, runShell } from "../../base/process.ts";
import { oneLine, truncate } from "../../base/text.ts";
import { receiptPath } from "../../ledger/paths.ts";
import type { Repository } from "../../repo/git/repository.ts";
import { blockersIn, type ChangeReceipt } from "./ladder.ts";
import { openLines, sweepLine, unseenLines } from "./report.ts";

const GH_TIMEOUT_MS = 5 * 60_000;
/** GitHub takes 65,536 characters. */
const LONGEST_BODY = 60_000;

/** Refuses before anything is pushed. */
export async function assertCanOpen(repository: Repository): Promise<void> {
  if ((await repository.git.attempt(["remote", "get-url", "origin"])) === undefined) {
    throw new Refusal("NO_REMOTE", 'There is no remote "origin". Add it with "git remote add origin <url>".');
  }
  if ((await runShell("command -v gh", ghOptions(repository))).exitCode !== 0) {
    throw new Refusal("NO_GH", "The GitHub CLI, gh, is not on PATH. Install it and log in, then try again.");
  }
}

/** Pushes the branch and opens its pull request. Gives the address. */
export async function openPullRequest(
  repository: Repository,
  receipt: ChangeReceipt,
  { branch, base }: { branch: string; base: string },
): Promise<string> {
  // A whole refspec, so that no setting can turn this into a forced push or aim it at another branch.
  await repository.git.text(["push", "-u", "origin", `refs/heads/${branch}:refs/heads/${branch}`]);
  const values = { base, head: branch, title: oneLine(receipt.details.title), body: bodyOf(receipt) };
  const flags = Object.entries(values).flatMap(([name, value]) => [`--${name}`, value]);
  const { exitCode, stdout, output } = await runProcess(["gh", "pr", "create", ...flags], ghOptions(repository));
  if (exitCode === 0) return stdout.trim().split("\n").at(-1) ?? "";
  throw new Error(`${branch} was pushed, but gh pr create failed: ${oneLine(output)}`);
}

function ghOptions({ root }: Repository): ProcessOptions {
  return { cwd: root, env: { ...childEnvironment(), GH_PROMPT_DISABLED: "1" }, timeoutMs: GH_TIMEOUT_MS };
}

function bodyOf(receipt: ChangeReceipt): string {
  const { subject, details, findings, label, attestation } = receipt;
  const section = (title: string, lines: readonly string[]): string =>
    `## ${title}\n\n${(lines.length > 0 ? lines : ["none"]).map((line) => `- ${inlineText(line)}`).join("\n")}`;
  const blockers = blockersIn(findings).map(({ summary }) => summary);
  const parts = [
    [
      `- Spec: ${inlineCode(subject)}`,
      `- Plan: ${inlineCode(details.plan)}`,
      `- Verdict: ${label}, swept at ${details.swept}${details.fix?.patch ? " with a fix" : ""}`,
      `- Receipt: ${inlineCode(receiptPath(receipt))}`,
    ].join("\n"),
    ...(blockers.length > 0 ? [section("Overridden", [`The gap: ${attestation?.note}`, ...blockers])] : []),
    section("Sweep", details.sweep.map(sweepLine)),
    section("Open", openLines(findings)),
    section("Unseen", unseenLines(receipt)),
  ];
  return truncate(parts.join("\n\n"), LONGEST_BODY);
}
