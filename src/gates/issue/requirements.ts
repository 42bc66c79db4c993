import fs from "node:fs";
import path from "node:path";
import { mapLimited, unique } from "../../base/collections.ts";
import { Refusal } from "../../base/errors.ts";
import { ifPresent, isInside, readText } from "../../base/files.ts";
import type { CriterionNote } from "../../generated/issue.ts";
import type { Project } from "../../repo/project.ts";
import type { Criterion } from "../../verify/deciding/criterion.ts";
import { idsIn } from "./change.ts";
import { amend, isDirection } from "./comments.ts";
import { toCriterion } from "./criterion.ts";
import { type Comment, type Issue, listAttachments, listComments, showIssue } from "./docket.ts";
import { parseCriteria } from "./parse.ts";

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
  /** What comments superseded, and what was not read as a criterion: nothing is dropped in silence. */
  replaced: string[];
  unread: string[];
  /** Comments that only a judge can apply. */
  unapplied: Comment[];
}

/** How a receipt finds `--criteria` again: by its path from the root or, if it lay outside, by its text. */
export type CriteriaFile = { criteria: string } | { criteriaText: string };

export function idAt(owner: string, index: number): string {
  return `${owner}#ac:${index + 1}`;
}

export async function issueRequirement(project: Project, issue: Issue): Promise<Requirement> {
  const { id, description } = issue;
  const [all, attachments] = await Promise.all([listComments(project, id), listAttachments(project, id)]);
  const comments = all.filter(isDirection);
  const parsed = parseCriteria(description, id, "tasks");
  const amended = amend(
    parsed.criteria.map(({ text }) => text),
    comments,
  );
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
  const { replaced, unapplied } = amended;
  return {
    issue,
    text: description,
    comments,
    attachments,
    criteria,
    notes,
    replaced,
    unread: parsed.unread,
    unapplied,
  };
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
  const found = await mapLimited(unique(texts.flatMap(idsIn)), 1, (id) => showIssue(project, id));
  const issues = found.filter((issue) => "id" in issue);
  return [...new Map(issues.map((issue) => [issue.id, issue])).values()];
}

function noCriteriaFile(name: string): Refusal {
  return new Refusal(
    "NO_CRITERIA_FILE",
    `The file of criteria ${name} does not exist. Check the path after --criteria.`,
  );
}
