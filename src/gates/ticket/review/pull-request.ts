import { isRecord } from "../../../base/collections.ts";
import { childEnvironment } from "../../../base/environment.ts";
import { Refusal } from "../../../base/errors.ts";
import { parseJson } from "../../../base/json.ts";
import { LIMITS } from "../../../base/limits.ts";
import { runProcess } from "../../../base/process.ts";
import { truncate } from "../../../base/text.ts";
import { reasonIn } from "../../../execution/checks/command.ts";
import { findMergeBase } from "../../../repo/git/base.ts";
import type { Project } from "../../../repo/project.ts";
import { textOf } from "../../replies.ts";
import type { Lens } from "../stages/reviewer.ts";

const GH_TIMEOUT_MS = 60_000;
const EARLIER_LOOKED_AT = "30";
const MATERIAL_CHARACTERS = 40_000;
const COMMIT = /^[0-9a-f]{40,64}$/;

type Fields = Record<string, unknown>;

/** `problem` says why gh gave no data. */
interface Reply {
  data: Fields[];
  problem?: string;
}

export interface PullRequest {
  /** Its title and description. */
  description: string;
  /** The range to review. Its end is the local branch while that is at the head, so that a new commit makes it stale. */
  range: string;
}

export function viewPullRequest(project: Project, number: string): Promise<Reply> {
  const fields = "title,body,baseRefName,headRefName,headRefOid,commits";
  return gh(project, ["pr", "view", number, "--json", fields]);
}

/** Nothing is fetched: `checkout.setup` would run a stranger's code that the user never chose to bring here. */
export async function readPullRequest(project: Project, number: string): Promise<PullRequest> {
  const reply = await viewPullRequest(project, number);
  const [fields = {}] = reply.data;
  const head = textOf(fields.headRefOid);
  if (!COMMIT.test(head)) {
    const cause = reply.problem ?? "gh named no head commit";
    throw new Refusal("NO_PULL_REQUEST", `Pull request ${number} cannot be read: ${cause}. Give a range instead.`);
  }
  const { git } = project.repository;
  if (!(await git.resolveCommit(head))) {
    throw new Refusal(
      "NOT_FETCHED",
      `This clone lacks the head of pull request ${number}. Run "gh pr checkout ${number}", then review again.`,
    );
  }
  const branch = textOf(fields.headRefName);
  const tip = (await git.resolveCommit(`refs/heads/${branch}`)) === head ? branch : head;
  const base = await baseCommit(project, fields, head);
  if (base)
    return { description: `${textOf(fields.title)}\n\n${String(fields.body ?? "")}`.trim(), range: `${base}..${tip}` };
  throw new Refusal(
    "NOT_FETCHED",
    `This clone lacks the base of pull request ${number}. Run "git fetch", then review again.`,
  );
}

/** Where it left its base branch; once that has merged it, or if it is not here, the commit before its first. */
async function baseCommit({ repository: { git } }: Project, fields: Fields, head: string): Promise<string | undefined> {
  const name = textOf(fields.baseRefName);
  for (const ref of [`refs/remotes/origin/${name}`, `refs/heads/${name}`]) {
    const base = await findMergeBase(git, ref, head);
    if (base && base !== head) return base;
  }
  const first = textOf(recordsIn(fields.commits)[0]?.oid);
  return COMMIT.test(first) ? git.resolveCommit(`${first}^`) : undefined;
}

/** Five narrow reviews find more than one wide one. `unseen` says what one of them had to do without. */
export async function pullRequestLenses(
  project: Project,
  number: string,
  files: readonly string[],
): Promise<{ lenses: Lens[]; unseen: string[] }> {
  const query = ["--state", "merged", "--limit", EARLIER_LOOKED_AT, "--json", "number,title,files,comments,reviews"];
  const reply = await gh(project, ["pr", "list", ...query]);
  const related = reply.data.filter(
    (other) =>
      textOf(other.number) !== number && recordsIn(other.files).some(({ path }) => files.includes(textOf(path))),
  );
  const discussions = related.map((other) => {
    const remarks = [...recordsIn(other.reviews), ...recordsIn(other.comments)].flatMap(
      ({ body }) => textOf(body) || [],
    );
    return [`#${textOf(other.number)} ${textOf(other.title)}`, ...remarks.map((remark) => `- ${remark}`)].join("\n");
  });
  const lenses = [
    { name: "bugs", focus: "Look only for bugs in the changed lines: wrong results, unhandled errors, unsafe input." },
    { name: "project rules", focus: "Look only for breaches of the project's written rules. Name the rule each time." },
    {
      name: "history",
      focus:
        "Look only at the history of the changed lines (`git log`, `git blame`): does this undo a fix or a decision?",
    },
    {
      name: "earlier pull requests",
      focus: "Look only for what reviewers said of earlier pull requests on these files, and that applies here again.",
      material: truncate(discussions.join("\n\n"), MATERIAL_CHARACTERS) || "None was found. Use the merge commits.",
    },
    {
      name: "code comments",
      focus: "Look only at the comments in the changed files: does the change go against one, or leave one untrue?",
    },
  ];
  return { lenses, unseen: reply.problem ? [`Earlier pull requests could not be listed: ${reply.problem}.`] : [] };
}

async function gh({ root }: Project, args: readonly string[]): Promise<Reply> {
  const env = { ...childEnvironment(), GH_PROMPT_DISABLED: "1", GH_FORCE_TTY: "", CLICOLOR_FORCE: "0" };
  const options = { cwd: root, env, timeoutMs: GH_TIMEOUT_MS, outputBytes: LIMITS.documentBytes };
  const { ending, exitCode, stdout, stderr } = await runProcess(["gh", ...args], options);
  if (ending !== "exited")
    return { data: [], problem: ending === "missing" ? "gh is not installed" : "gh did not finish" };
  if (exitCode !== 0) return { data: [], problem: `gh exited ${exitCode} (${reasonIn(stderr)})` };
  const json = parseJson(stdout);
  return { data: recordsIn(json), problem: json === undefined ? "gh printed no JSON" : undefined };
}

function recordsIn(value: unknown): Fields[] {
  return [value].flat().filter(isRecord);
}
