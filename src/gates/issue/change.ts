import { unique } from "../../base/collections.ts";
import { Refusal } from "../../base/errors.ts";
import { globMatcher } from "../../base/glob.ts";
import { findBaseBranch, findNamedBase } from "../../repo/git/base.ts";
import { countChangedLines, type Range, readCommitsNaming, readRange } from "../../repo/git/range.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import type { Project } from "../../repo/project.ts";
import type { Scope } from "./scope.ts";

const DOCUMENT = /\.(?:md|markdown|rst|adoc)$|(?:^|\/)(?:LICEN[CS]E|NOTICE|AUTHORS|README)(?:\.txt)?$|^docs\/.*\.txt$/i;
const CONFIGURATION = /\.(?:json|ya?ml|toml|ini|cfg|conf)$|(?:^|\/)\.(?:editorconfig|gitignore|gitattributes)$/i;
export const SENSITIVE_FILE =
  /auth(?!or)|authori[sz]|login|secret|crypt|token|passw|credential|permission|sandbox|secur|package\.json$|lock\.\w+$|\.lock$/i;

export function snapshotOf({ snapshots }: Project, scope: Scope): Promise<Snapshot> | Snapshot {
  if (scope.kind === "issue") return snapshots.head();
  if (scope.kind === "branch") return snapshots.commit(scope.commit);
  if (scope.kind === "staged") return snapshots.staged();
  return snapshots.workingTree(scope.kind === "paths" ? scope.paths.filter((file) => file !== ".") : []);
}

export async function changeOf(
  project: Project,
  scope: Scope,
  snapshot: Snapshot,
  base: string | undefined,
): Promise<Range> {
  if (scope.kind === "paths") {
    const isNamed = (file: string): boolean =>
      scope.paths.some((named) => named === "." || file === named || file.startsWith(`${named}/`));
    return { files: [...(await snapshot.files()).keys()].filter(isNamed).filter(snapshot.isSource), commits: [] };
  }
  if (scope.kind === "staged" || scope.kind === "uncommitted") {
    const base = await project.repository.head();
    return { base, files: (await snapshot.changesSince(base)).map(({ path }) => path), commits: [] };
  }
  const onBranch = await branchChange(project, scope.kind === "branch" ? scope.name : undefined, snapshot, base);
  return scope.kind === "issue" && onBranch.files.length === 0 ? readCommitsNaming(snapshot, scope.issue.id) : onBranch;
}

/** What a branch (by default the current one) adds to its base. A trunk adds nothing. */
export async function branchChange(
  { repository }: Project,
  branch: string | undefined,
  snapshot: Snapshot,
  named: string | undefined,
): Promise<Range> {
  const found = await (named === undefined
    ? findBaseBranch(repository, branch)
    : findNamedBase(repository, named, snapshot.revision));
  if (!found && named !== undefined)
    throw new Refusal("BAD_BASE", `--base ${named} shares no commit with this scope. Name another branch.`);
  return found ? readRange(snapshot, found.mergeBase) : { files: [], commits: [] };
}

/** The words of a branch name or a message that have the form of an issue id. */
export function idsIn(text: string): string[] {
  return unique(text.toUpperCase().match(/(?<![A-Z\d])[A-Z]{1,8}-\d+(?![A-Z\d])/g) ?? []);
}

/** The files that an attachment stands for: it may be a file, a folder or a glob. */
export function matching(attachment: string, files: readonly string[]): string[] {
  const matches = globMatcher([attachment]);
  return files.filter((file) => file === attachment || matches(file));
}

/** Documents only, or one line of configuration. Anything unclear is not trivial. */
export async function isTrivial(snapshot: Snapshot, { base, files }: Range): Promise<boolean> {
  const [other, ...more] = files.filter((file) => !DOCUMENT.test(file));
  if (other === undefined) return files.length > 0;
  if (more.length > 0 || !base || !CONFIGURATION.test(other) || SENSITIVE_FILE.test(other)) return false;
  const { added = 2, removed = 2 } = (await countChangedLines(snapshot, base)).find(({ path }) => path === other) ?? {};
  return added <= 1 && removed <= 1;
}
