import { Refusal } from "../../../base/errors.ts";
import { plainTitle } from "../../../base/markdown/query.ts";
import { shellQuote } from "../../../base/text.ts";
import { withCommands } from "../../../execution/checks/named-commands.ts";
import { escapeInId } from "../../../repo/git/claims.ts";
import type { Project } from "../../../repo/project.ts";
import { findTitledCriteria } from "../../../specs/blocks.ts";
import { parseWithLooseBullets } from "../../../specs/bullets.ts";
import { isCriteriaTitle } from "../../../specs/titles.ts";
import type { Criterion } from "../../../verify/deciding/criterion.ts";
import type { Request } from "../../../verify/gate.ts";
import { baseOf } from "../work.ts";
import { viewPullRequest } from "./pull-request.ts";

export function pullRequestOf(subject: string): string | undefined {
  return /^pr-([1-9]\d*)$/.exec(subject)?.[1];
}

/** A range, one commit, or `pr-<n>`. If gh fails, the subject is the range, so that no receipt claims the pull request. */
export async function reviewSubjects(
  { project, options, progress }: Request,
  words: readonly string[],
): Promise<string[]> {
  const [word, ...others] = words;
  if (others.length > 0) throw new Refusal("USAGE", "Give one range, such as main..HEAD.");
  if (options.pr === undefined)
    return [word ? await rangeNamed(project, word) : ((await branchRange(project)) ?? "HEAD")];

  const number = pullRequestOf(`pr-${String(options.pr).replace(/^#/, "")}`);
  if (!number) throw new Refusal("USAGE", "--pr takes the number of a pull request, as in --pr 12.");
  const { problem } = await viewPullRequest(project, number);
  if (problem === undefined) return [`pr-${number}`];
  const range = word ? await rangeNamed(project, word) : await branchRange(project);
  const cause = `Pull request ${number} cannot be read: ${problem}.`;
  if (!range) throw new Refusal("NO_PULL_REQUEST", `${cause} Check its branch out, or give its range.`);
  progress(`Warning: ${cause} Running one craft review of ${range} instead.`);
  return [range];
}

async function branchRange(project: Project): Promise<string | undefined> {
  const base = await baseOf(project);
  return base && `${base.name}..HEAD`;
}

/** A branch stands for its own work, and a trunk for what HEAD adds to it. */
async function rangeNamed(project: Project, word: string): Promise<string> {
  const { git } = project.repository;
  if (/\.md$/i.test(word) && !(await git.resolveCommit(word))) {
    const doc = shellQuote(word);
    throw new Refusal(
      "USAGE",
      `${word} is a document. To review it, run "verdict challenge ${doc}"; to review code against it, "verdict review --against ${doc}".`,
    );
  }
  if (word.includes("..") || pullRequestOf(word)) return word;
  const ref = await git.attempt(["rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", word]);
  if (word === "HEAD" || !/^refs\/(heads|remotes)\//.test(ref ?? "")) return word;
  const isTrunkOfRemote = /^refs\/remotes\/[^/]+\/(main|master|trunk)$/.test(ref ?? "");
  const base = isTrunkOfRemote ? undefined : await baseOf(project, word);
  return base ? `${base.name}..${word}` : `${word}..HEAD`;
}

const FIRST_TITLES = /^(?:acceptance criteria|exit criteria|done when)$/;

/** The exit criteria of a spec or plan: what stands under a heading or a bold label that names them. */
export function documentCriteria(text: string, file: string): Criterion[] {
  const document = parseWithLooseBullets(text, file, { allowUnclosed: true });
  // Ids count from the top. Rows and other titles come last, so that the ids of release 0.1 mean what they did.
  const first = findTitledCriteria(document, (title) => FIRST_TITLES.test(plainTitle(title))).filter(
    ({ kind }) => kind !== "row",
  );
  const numbered = new Set(first.map(({ line }) => line));
  const others = findTitledCriteria(document, isCriteriaTitle).filter(({ line }) => !numbered.has(line));
  return [...first, ...others].map(({ text: words, line }, index) =>
    withCommands({ id: `${escapeInId(file)}#ac:${index + 1}`, text: words, location: `${file}:${line}` }),
  );
}
