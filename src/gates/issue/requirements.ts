import fs from "node:fs";
import path from "node:path";
import { mapInTurn, unique } from "../../base/collections.ts";
import { Refusal, unlessRefused } from "../../base/errors.ts";
import { ifPresent, isInside, readText } from "../../base/files.ts";
import { runsNoProduct, withCommands } from "../../execution/checks/named-commands.ts";
import type { CriterionNote } from "../../generated/issue.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import type { Project } from "../../repo/project.ts";
import type { Bindable } from "../../specs/bindings/binding.ts";
import type { Criterion } from "../../verify/deciding/criterion.ts";
import { idsIn } from "./change.ts";
import { amend, isDirection } from "./comments.ts";
import { type Comment, descriptionEdits, type Issue, listAttachments, listComments, showIssue } from "./docket.ts";
import { parseCriteria } from "./parse.ts";
import { outsideCode } from "./wording.ts";

// Reads the acceptance criteria of a Docket issue, as its comments amend them, or of the file given with `--criteria`.

/** What one issue, or one file of criteria, asks for. */
export interface Requirement {
  issue?: Issue;
  /** The description, or the file's text. */
  text: string;
  /** The comments that can bear on the criteria. */
  comments: Comment[];
  attachments: string[];
  criteria: Criterion[];
  notes: Record<string, CriterionNote>;
  /** The criteria that comments superseded. */
  replaced: string[];
  /** Text that was not read as a criterion, kept so that the report can name it. */
  unread: string[];
  /** Comments that only a judge can apply. */
  unapplied: Comment[];
}

/** How a receipt finds `--criteria` again: by its path from the root or, if it lay outside, by its text. */
export type CriteriaFile = { criteria: string } | { criteriaText: string };

function idAt(owner: string, index: number): string {
  return `${owner}#ac:${index + 1}`;
}

export async function issueRequirement(project: Project, issue: Issue): Promise<Requirement> {
  const { id, description } = issue;
  const [all, attachments] = await Promise.all([listComments(project, id), listAttachments(project, id)]);
  const comments = all.filter(isDirection);
  const { criteria: written, unread } = parseCriteria(description, id, "tasks");
  const texts = written.map(({ text }) => text);
  const amended = amend(texts, comments);
  const notes: Requirement["notes"] = {};
  const criteria = amended.criteria.map(({ text, amendedBy, contestedBy }, index) => {
    const criterion = toCriterion(idAt(id, index), text);
    if (amendedBy !== undefined || contestedBy !== undefined)
      notes[criterion.id] = { amended_by: amendedBy, contested_by: contestedBy };
    if (contestedBy === undefined || !criterion.literal) return criterion;
    // The command may now ask too little, so its passing no longer settles the criterion.
    const rest = `${criterion.literal.rest} what comment ${contestedBy} changes`.trim();
    return { ...criterion, literal: { ...criterion.literal, settles: false, rest } };
  });
  return { ...amended, issue, text: description, comments, attachments, criteria, notes, unread };
}

/** The criteria of `--criteria` belong to the subject, and are numbered after the `taken` that it already has. */
export function fileRequirement({ root }: Project, file: CriteriaFile, subject: string, taken: number): Requirement {
  const name = "criteria" in file ? file.criteria : undefined;
  const text = "criteria" in file ? readText(root, file.criteria) : file.criteriaText;
  if (text === undefined) throw noCriteriaFile(name ?? "");
  const parsed = parseCriteria(text, name ?? "The file of criteria", "items");
  if (parsed.criteria.length === 0 && taken > 0)
    throw new Refusal("NO_CRITERIA", "The file given with --criteria holds no criteria. Write them as a list.");
  const criteria = parsed.criteria.map((written, index) =>
    toCriterion(idAt(subject, taken + index), written.text, name && `${name}:${written.line}`),
  );
  return {
    text,
    comments: [],
    attachments: [],
    criteria,
    notes: {},
    replaced: [],
    unread: parsed.unread,
    unapplied: [],
  };
}

export function locateCriteriaFile({ root, cwd }: Project, typed: string): CriteriaFile {
  const file = ifPresent(() => fs.realpathSync(path.resolve(cwd, typed)));
  if (file === undefined) throw noCriteriaFile(typed);
  if (isInside(root, file)) return { criteria: path.relative(root, file) };
  return { criteriaText: readText(path.dirname(file), path.basename(file)) ?? "" };
}

/** The issues that these texts name. Docket tells an id from a word such as `UTF-8`. */
export async function issuesNamedIn(project: Project, texts: readonly string[]): Promise<Issue[]> {
  const found = await mapInTurn(unique(texts.flatMap(idsIn)), (id) => showIssue(project, id));
  const issues = found.filter((issue) => "id" in issue);
  return [...new Map(issues.map((issue) => [issue.id, issue])).values()];
}

function noCriteriaFile(name: string): Refusal {
  return new Refusal(
    "NO_CRITERIA_FILE",
    `The file of criteria ${name} does not exist. Check the path after --criteria.`,
  );
}

// The judge says what only a running product can show. These words stand in where no judge does.
const RENDERED_OR_DEPLOYED = [
  /\b(?:address bar|in (?:the|a|every|all) browsers?|on[ -]screen|screenshot|viewport|visually|mock-?ups?)\b/i,
  /\b(?:(?:renders?|looks?) (?:correct(?:ly)?|properly)|(?:once|when) deployed|(?:deployed|live) (?:app|site|service))\b/i,
  /\b(?:(?<!man |help )page(?! \d)|screen|UI|dashboard|dialog|button|banner)s?\b[^.;]{0,40}\b(?:shows?|displays?|renders?|appears?|visible)\b/i,
];

/** A criterion with every command that it names. */
export function toCriterion(id: string, text: string, location?: string): Criterion {
  const criterion = withCommands({ id, text, location });
  const { literal } = criterion;
  const prose = outsideCode(text);
  const isRuntime = RENDERED_OR_DEPLOYED.some((words) => words.test(prose));
  if (!isRuntime || (literal.settles && !literal.commands.every(({ command }) => runsNoProduct(command))))
    return criterion;
  const rest = literal.rest || "what the running product shows";
  return { ...criterion, literal: { ...literal, settles: false, rest }, presumedNeed: "product" };
}

/**
 * An issue's criteria just before each edit and each comment, with the last commit made by then. Ids are positions, so
 * an edit can hand a test to another criterion before any receipt has seen the list.
 */
export async function earlierVersions(
  project: Project,
  snapshot: Snapshot,
  { issue, comments }: Requirement,
): Promise<{ snapshot: Snapshot; criteria: Bindable[] }[]> {
  if (!issue) return [];
  const edits = await descriptionEdits(project, issue.id);
  const times = unique([...edits, ...comments].flatMap(({ at }) => at ?? [])).sort((a, b) => a - b);
  const versions = await mapInTurn(times, async (time) => {
    const commit = await snapshot.git.text(["rev-list", "-1", `--min-age=${time - 1}`, snapshot.revision]);
    const description = edits.find(({ at }) => at >= time)?.before ?? issue.description;
    const earlier = comments.filter(({ at = time }) => at < time);
    // A description that could not be read gave no criterion an id.
    const texts = (await unlessRefused(() => textsOf(description, earlier))) ?? [];
    const criteria = texts.map((text, index) => ({ id: idAt(issue.id, index), text }));
    return commit ? { snapshot: project.snapshots.commit(commit), criteria } : [];
  });
  return versions.flat();
}

function textsOf(description: string, comments: Requirement["comments"]): string[] {
  const written = parseCriteria(description, "", "tasks").criteria.map(({ text }) => text);
  return amend(written, comments).criteria.map(({ text }) => text);
}
