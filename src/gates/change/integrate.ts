import fs from "node:fs";
import path from "node:path";
import { childEnvironment } from "../../base/environment.ts";
import { messageOf, Refusal } from "../../base/errors.ts";
import { ifPresent, replaceFile } from "../../base/files.ts";
import { inlineCode, inlineText } from "../../base/markdown/write.ts";
import { runProcess } from "../../base/process.ts";
import { isOnPath } from "../../base/programs.ts";
import { listSome, oneLine, shellQuote, truncate } from "../../base/text.ts";
import { receiptPath } from "../../ledger/paths.ts";
import type { Repository } from "../../repo/git/repository.ts";
import type { Project } from "../../repo/project.ts";
import { assertCleanTree, baseOf, diffFromBase, isHeadSwept } from "./branch.ts";
import { blockersIn, type ChangeReceipt, signOffOf } from "./ladder.ts";
import { openLines, sweepLine, unseenLines } from "./report.ts";

type Option = Integration["option"];

export const OPTIONS: readonly Option[] = ["merge", "pr", "keep"];

export interface Integration {
  option: "merge" | "pr" | "keep";
  subject: string;
  /** `conflict` and `failed` stopped part of the way, and leave the sign-off unspent. */
  status: "done" | "conflict" | "failed";
  message: string;
  url?: string;
}

type Ending = Pick<Integration, "status" | "message" | "url">;

interface Branches {
  branch: string;
  base: string;
}

/** Carries out one option for a current receipt. A `Refusal` means that nothing was changed. */
export async function integrate(
  project: Project,
  receipt: ChangeReceipt,
  option: Option,
  progress: (line: string) => void,
): Promise<Integration> {
  const { repository } = project;
  assertSignedOff(repository, receipt);
  await assertCleanTree(project, [receipt.subject, receipt.details.plan]);
  if (option !== "keep" && (await hasUncommittedReceipts(project, receipt))) {
    progress("The receipts are not committed, so they stay behind. To share them, commit receipts/.");
  }
  const ending: Ending =
    option === "keep"
      ? { status: "done", message: "Kept as is: nothing was run." }
      : await ship(project, receipt, option);
  if (ending.status === "done") replaceFile(spentNote(repository, receipt), option);
  return { option, subject: receipt.subject, ...ending };
}

/** Kept outside the ledger, where it would leave a new uncommitted file behind each integration. */
function spentNote({ stateDir }: Repository, { id }: ChangeReceipt): string {
  return path.join(stateDir, "integrated", id);
}

function assertSignedOff(repository: Repository, receipt: ChangeReceipt): void {
  const { subject, label } = receipt;
  const attest = `verdict attest change ${shellQuote(subject)} --approve`;
  if (signOffOf(receipt)?.decision !== "approve") {
    const note = receipt.outcome === "pass" || label === "rejected" ? "" : ' --note "<the gap>"';
    throw new Refusal("NOT_SIGNED_OFF", `${subject} is ${label}, and is not signed off. To sign off: ${attest}${note}`);
  }
  const spent = ifPresent(() => fs.readFileSync(spentNote(repository, receipt), "utf8"));
  if (spent === undefined) return;
  throw new Refusal(
    "SIGN_OFF_SPENT",
    `This sign-off went to "${spent}". A second option needs a second one: ${attest}`,
  );
}

async function ship(project: Project, receipt: ChangeReceipt, option: "merge" | "pr"): Promise<Ending> {
  const { repository } = project;
  const branches = await branchesOf(project, receipt);
  await (option === "pr" ? assertCanOpen(repository) : assertCanSwitch(repository, branches));
  try {
    if (option === "merge") return await merge(project, receipt, branches);
    const url = await openPullRequest(repository, receipt, branches);
    return { status: "done", message: url, url };
  } catch (error) {
    return { status: "failed", message: `${messageOf(error)}\nFix that, then integrate again.` };
  }
}

async function branchesOf(project: Project, { details }: ChangeReceipt): Promise<Branches> {
  const { repository, snapshots } = project;
  const branch = await repository.branch();
  if (!branch) throw new Refusal("NO_BRANCH", "HEAD is detached. Switch to the branch that holds the change.");
  const { name } = details.base;
  const ref = await repository.git.attempt(["rev-parse", "--symbolic-full-name", "--verify", "--end-of-options", name]);
  const base = /^refs\/(?:heads|remotes\/[^/]+)\/(.+)$/.exec(ref ?? "")?.[1];
  const again = "Verify again with --base <branch>.";
  if (!base) throw new Refusal("NO_BASE", `The base, ${name}, is no branch here. ${again}`);

  const head = await snapshots.head();
  const { files: changes } = await diffFromBase(project, head, await baseOf(repository, head, name));
  if (base === branch || changes.length === 0) {
    throw new Refusal("EMPTY_DIFF", `${base} already holds all of ${branch}, so there is nothing to integrate.`);
  }
  const swept = new Set(details.files.map((file) => file.path));
  const unswept = changes.map((file) => file.path).filter((file) => !swept.has(file));
  if (unswept.length === 0) return { branch, base };
  throw new Refusal("STALE", `The diff from ${name} now holds ${listSome(unswept)}, which was not swept. ${again}`);
}

async function assertCanSwitch({ git }: Repository, { base }: Branches): Promise<void> {
  // git would switch, and only then refuse to merge.
  const staged = await git.records(["diff", "--cached", "-z", "--name-only"]);
  if (staged.length > 0) {
    throw new Refusal("DIRTY_TREE", `git cannot merge with ${listSome(staged)} staged. Commit or unstage that first.`);
  }
  const holder = await git.text(["for-each-ref", "--format=%(worktreepath)", `refs/heads/${base}`]);
  if (holder === "") return;
  const hint = 'Switch that worktree to another branch, or choose "pr".';
  throw new Refusal("BASE_IN_USE", `${base} is checked out in ${holder}, so it cannot be merged into here. ${hint}`);
}

/** Nothing is committed unasked, so what ships is the commit that the user saw. */
async function hasUncommittedReceipts(
  { repository, ledger }: Project,
  { gate, subject }: ChangeReceipt,
): Promise<boolean> {
  const own = new Set(ledger.history(gate, subject).all().map(receiptPath));
  return (await repository.dirtyPaths()).some((file) => own.has(file));
}

async function merge(project: Project, receipt: ChangeReceipt, { branch, base }: Branches): Promise<Ending> {
  const { repository } = project;
  const { git } = repository;
  await git.text(["switch", "--no-overwrite-ignore", base]);
  const message = `Merge branch '${branch}'\n\n${oneLine(receipt.details.title)}`;
  const merged = await git.run(["merge", "--no-ff", "--no-edit", "-m", message, `refs/heads/${branch}`]);
  if (merged.exitCode === 0) {
    const isAsSwept = await isHeadSwept(project, receipt);
    const caveat = isAsSwept ? "" : ` ${base} had moved on, so the merged source as a whole has not been swept.`;
    return {
      status: "done",
      message: `Merged ${branch} into ${base}. Nothing was pushed, and ${branch} stays.${caveat}`,
    };
  }
  const conflicts = await git.records(["diff", "-z", "--name-only", "--diff-filter=U"]);
  const hint = 'commit, or run "git merge --abort"';
  if (conflicts.length > 0) {
    const stopped = `Merging ${branch} into ${base} conflicts in ${listSome(conflicts, 10)}.`;
    return { status: "conflict", message: `${stopped} It is left as it is: resolve it and ${hint}.` };
  }
  const next = repository.operationUnderWay() ? `Fix that and ${hint}.` : `Fix that, and switch back to ${branch}.`;
  return { status: "failed", message: `git merge failed on ${base}: ${oneLine(merged.stderr)}\n${next}` };
}

const GH_TIMEOUT_MS = 5 * 60_000;
/** GitHub takes 65,536 characters. */
const LONGEST_BODY = 60_000;

/** Refuses before anything is pushed. */
async function assertCanOpen(repository: Repository): Promise<void> {
  if ((await repository.git.attempt(["remote", "get-url", "origin"])) === undefined) {
    throw new Refusal("NO_REMOTE", 'There is no remote "origin". Add it with "git remote add origin <url>".');
  }
  if (!isOnPath("gh")) {
    throw new Refusal("NO_GH", "The GitHub CLI, gh, is not on PATH. Install it and log in, then try again.");
  }
}

/** Pushes the branch and opens its pull request. Gives the address. */
async function openPullRequest(
  repository: Repository,
  receipt: ChangeReceipt,
  { branch, base }: Branches,
): Promise<string> {
  // A whole refspec, so that no setting can turn this into a forced push or aim it at another branch.
  await repository.git.text(["push", "-u", "origin", `refs/heads/${branch}:refs/heads/${branch}`]);
  const values = { base, head: branch, title: oneLine(receipt.details.title), body: bodyOf(receipt) };
  const flags = Object.entries(values).flatMap(([name, value]) => [`--${name}`, value]);
  const env = { ...childEnvironment(), GH_PROMPT_DISABLED: "1" };
  const options = { cwd: repository.root, env, timeoutMs: GH_TIMEOUT_MS };
  const { exitCode, stdout, output } = await runProcess(["gh", "pr", "create", ...flags], options);
  if (exitCode === 0) return stdout.trim().split("\n").at(-1) ?? "";
  throw new Error(`${branch} was pushed, but gh pr create failed: ${oneLine(output)}`);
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
