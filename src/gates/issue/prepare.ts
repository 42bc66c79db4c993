import { mapInTurn, stringsIn, unique } from "../../base/collections.ts";
import { orRefusal, Refusal } from "../../base/errors.ts";
import { listSome, oneLine, truncate } from "../../base/text.ts";
import type { Depth, ScopeKind } from "../../generated/issue.ts";
import type { GateOptions } from "../../generated/receipt.ts";
import type { Range } from "../../repo/git/range.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import type { Project } from "../../repo/project.ts";
import type { Inspected, Prepared, Request } from "../../verify/gate.ts";
import { emptyScope, wrongRole } from "./aborts.ts";
import { branchChange, changeOf, isTrivial, matching, snapshotOf } from "./change.ts";
import type { Issue } from "./docket.ts";
import { namedReferences, type Reference, relatedReferences } from "./references.ts";
import {
  type CriteriaFile,
  earlierVersions,
  fileRequirement,
  issueRequirement,
  issuesNamedIn,
  locateCriteriaFile,
  type Requirement,
} from "./requirements.ts";
import { type Scope, scopeOf } from "./scope.ts";

interface Asked extends Inspected {
  requirements: Requirement[];
  references: Reference[];
}

export interface PreparedIssue extends Prepared, Asked {
  scope: ScopeKind;
  title: string;
  issues: string[];
  change: Range;
  trivial: boolean;
  /** The depth to try. A LIGHT run may still switch to FULL. */
  depth: Depth;
  paired: boolean;
  commands: string[];
  /** What every question to a judge starts from. */
  background: string;
  post?: string;
}

export function assertRole({ as: role }: GateOptions): void {
  if (role !== undefined && role !== "@sdet" && role !== "sdet") throw wrongRole(String(role));
}

/** Reads a subject as its receipt did. An empty diff is no obstacle here: the work may since have been committed. */
export async function inspect(request: Request, subject: string): Promise<Inspected> {
  const { project, options } = request;
  const scope = await scopeOf(request, subject);
  const issues = scope.kind === "issue" ? [scope.issue] : await issuesNamedIn(project, stringsIn(options.issues));
  const [criteria, criteriaText] = [text(options.criteria), text(options.criteriaText)];
  const file = criteria !== undefined ? { criteria } : criteriaText !== undefined ? { criteriaText } : undefined;
  return readAsked(project, subject, await snapshotOf(project, scope), issues, file);
}

export async function prepare(request: Request, subject: string): Promise<PreparedIssue> {
  const { project, options } = request;
  assertRole(options);
  const scope = await scopeOf(request, subject);
  const snapshot = await snapshotOf(project, scope);
  const file = options.criteria === undefined ? undefined : locateCriteriaFile(project, String(options.criteria));
  const diff = await changeOf(project, scope, snapshot, text(options.base));
  const changed = diff.files.filter((name) => !(file && "criteria" in file && file.criteria === name));
  if (scope.kind !== "issue" && changed.length === 0) throw emptyScope();

  const issues =
    scope.kind === "issue" ? [scope.issue] : file ? [] : await issuesOfWork(request, scope, snapshot, diff);
  const asked = await readAsked(project, subject, snapshot, issues, file);
  if (asked.criteria.length === 0) {
    if (scope.kind !== "issue")
      request.progress("No criteria were found. Give --criteria <file>, or name an issue in a commit.");
    else if (scope.issue.description.trim())
      request.progress(
        `${subject} has no criteria. List them under "**Acceptance Criteria**:", or give --criteria <file>.`,
      );
    throw emptyScope();
  }
  const present = [...(await snapshot.files()).keys()];
  const attached = asked.requirements.flatMap(({ attachments }) =>
    attachments.flatMap((one) => matching(one, present)),
  );
  if (
    scope.kind === "issue" &&
    changed.length === 0 &&
    !(await wasChangedSince(snapshot, attached, scope.issue.createdAt))
  ) {
    request.progress(
      `No commit names ${subject} or has changed its attachments. Commit the work, or verify "uncommitted".`,
    );
    throw emptyScope();
  }
  const change = { ...diff, files: scope.kind === "issue" ? unique([...changed, ...attached]) : changed };
  const title = issues.map((issue) => issue.title).join("; ") || "Criteria from a file";
  const related = await relatedReferences(snapshot, change.files, title);
  const references = [...new Map([...asked.references, ...related].map((each) => [each.name, each])).values()];
  const ids = issues.map(({ id }) => id);
  const paired = options.paired === true;
  const trivial = await isTrivial(snapshot, change);
  const depth = depthOf(options, trivial);
  assertPossible(request, asked, ids);

  const known = background(asked.requirements, change, references);
  return {
    ...asked,
    scope: scope.kind,
    title,
    issues: ids,
    change,
    trivial,
    depth,
    paired,
    references,
    background: known,
    commands: unique([...(project.settings.issue?.commands ?? []), ...stringsIn(options.command)]),
    base: change.base,
    post: options.post ? ids[0] : undefined,
    rules: {
      carry: true,
      earlierVersions: async () =>
        (await mapInTurn(asked.requirements, (each) => earlierVersions(project, asked.snapshot, each))).flat(),
      carryWhile: [asked.alsoCriteria, related, paired],
      context: `${CRITERION_ADVICE}\n\n${known}`,
    },
    options: { ...file, ...(scope.kind !== "issue" && { issues: ids }) },
    reviews: paired ? 2 : depth === "FULL" ? 1 : 0,
  };
}

async function wasChangedSince({ git, commit }: Snapshot, files: readonly string[], seconds = 0): Promise<boolean> {
  const input = [commit, "--", ...files, ""].join("\n");
  const args = ["--literal-pathspecs", "rev-list", "-1", `--max-age=${seconds}`, "--stdin"];
  return files.length > 0 && (await git.text(args, { input })) !== "";
}

async function readAsked(
  project: Project,
  subject: string,
  snapshot: Snapshot,
  issues: readonly Issue[],
  file: CriteriaFile | undefined,
): Promise<Asked> {
  const requirements = await mapInTurn(issues, (issue) => issueRequirement(project, issue));
  if (file) requirements.push(fileRequirement(project, file, subject, requirements[0]?.criteria.length ?? 0));
  const texts = requirements.flatMap((each) => [each.text, ...each.comments.map(({ body }) => body)]);
  const references = await namedReferences(project, snapshot, texts, issues);
  // Neither an issue's status nor a ticked box says anything about what is asked.
  const unticked = texts.map((each) => each.replace(/\[[xX]\]/g, "[ ]"));
  const alsoCriteria = [unticked, requirements.map(({ attachments }) => attachments), references];
  return {
    snapshot,
    requirements,
    references,
    alsoCriteria,
    criteria: requirements.flatMap(({ criteria }) => criteria),
  };
}

/** The issues that the scope's branch, or its commits, name. */
async function issuesOfWork(
  { project, options }: Request,
  scope: Scope,
  snapshot: Snapshot,
  diff: Range,
): Promise<Issue[]> {
  const branch = scope.kind === "branch" ? scope.name : await project.repository.branch();
  const { commits } =
    scope.kind === "branch" ? diff : await branchChange(project, undefined, snapshot, text(options.base));
  const issues = await orRefusal(() =>
    issuesNamedIn(project, [branch ?? "", ...commits.map(({ message }) => message)]),
  );
  if (!(issues instanceof Refusal)) return issues;
  if (issues.code !== "NO_DOCKET") throw issues;
  throw new Refusal(
    "NO_DOCKET",
    "docket CLI required to read the issue that this branch names. Install it, or give --criteria <file>.",
  );
}

function depthOf({ depth, paired }: GateOptions, trivial: boolean): Depth {
  const chosen = text(depth)?.toUpperCase() ?? (trivial ? "LIGHT" : "FULL");
  if (chosen === "LIGHT" || chosen === "FULL") return paired ? "FULL" : chosen;
  throw new Refusal("USAGE", `--depth ${depth} is not valid. Write light or full.`);
}

function assertPossible({ project, options }: Request, { requirements }: Asked, issues: readonly string[]): void {
  if (options.post && issues.length !== 1) {
    const named = issues.length === 0 ? "none" : issues.join(", ");
    throw new Refusal(
      "USAGE",
      `--post needs exactly one issue, and this scope has ${named}. Verify the issue by its id.`,
    );
  }
  if (stringsIn(options.command).some((command) => command.trim() === ""))
    throw new Refusal("USAGE", "A --command is empty. Give a command to run, or leave the option out.");
  const commanding = requirements.find(
    ({ issue, criteria }) => issue && criteria.some(({ literal }) => literal?.commands[0]),
  );
  if (commanding && project.settings.checkout?.in_place) {
    throw new Refusal(
      "IN_PLACE",
      `${commanding.issue?.id} names commands, and an issue's commands never run in your working tree. Remove checkout.in_place from verdict.yaml.`,
    );
  }
}

function text(value: GateOptions[string] | undefined): string | undefined {
  return typeof value === "string" ? value : undefined;
}

const QUOTED_DOCUMENTS = 6;
const QUOTED_CHARACTERS = 8_000;
const MOST_LISTED = 200;

const CRITERION_ADVICE = [
  "Judge the files, never a claim that the work is done. Where a comment and the description conflict, the later comment holds.",
  "If the criterion names a command that can run as written, only that very command shows it to be met.",
  "If only a running app, a rendered page or a deployed system can show it, a file or a green build proves nothing: say `needs: product`.",
  "Say what you ran or read and what you saw there, and leave out words of confidence.",
].join("\n");

/** What a judge should know of the issue, the change and the design. */
export function background(
  requirements: readonly Requirement[],
  { base, files, commits }: Range,
  references: readonly Reference[],
): string {
  const subjects = commits.map(({ sha, message }) => `${sha.slice(0, 12)} ${oneLine(message.split("\n", 1)[0] ?? "")}`);
  return [
    ...requirements.flatMap(({ issue, text, comments }) => [
      `${issue ? `Issue ${issue.id}: ${issue.title}` : "The file of criteria"}\n${text}`,
      ...comments.map(({ id, body }) => `Comment ${id} on ${issue?.id}:\n${body}`),
    ]),
    `Files of the change: ${listSome(files, MOST_LISTED) || "not known"}`,
    ...(base ? [`To see the change: git diff ${base} HEAD`] : []),
    ...(subjects.length > 0 ? [`Its commits: ${listSome(subjects, MOST_LISTED)}`] : []),
    ...references.map(({ name, text }, index) =>
      index < QUOTED_DOCUMENTS
        ? `Design document ${name}:\n${truncate(text, QUOTED_CHARACTERS)}`
        : `Design document ${name}: read it in the checkout.`,
    ),
  ].join("\n\n");
}
