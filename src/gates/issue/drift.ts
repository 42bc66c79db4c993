import { compareText, mapLimited, once, unique } from "../../base/collections.ts";
import { digestOf } from "../../base/digest.ts";
import { Refusal } from "../../base/errors.ts";
import { oneLine, truncate } from "../../base/text.ts";
import { findMentions } from "../../checks/mentions.ts";
import type { IssueDetails } from "../../generated/issue.ts";
import type { Decision } from "../../generated/receipt.ts";
import { ownerOf } from "../../git/claims.ts";
import type { Pin } from "../../git/pin.ts";
import type { Run } from "../gate.ts";
import { amend } from "./comments.ts";
import { descriptionEdits } from "./docket.ts";
import { parseCriteria } from "./parse.ts";
import type { PreparedIssue } from "./prepare.ts";
import { idAt, type Requirement } from "./requirements.ts";

// Ids are positions, so an edit to the list can hand a test to another criterion. A binding therefore belongs to the
// criterion that had its id when it was first seen, by Docket's log or by a receipt.

/** The criteria at some earlier time, and a digest of what was then bound to each id. */
interface Earlier {
  criteria: readonly { id: string; text: string }[];
  bindingOf(id: string): Promise<string | undefined> | string | undefined;
}

export interface Held {
  criteria: Decision[];
  /** For each id that passed by a binding of its own, the digest that later rounds compare. */
  bindings: Map<string, string>;
}

/** Takes back each pass that rests on a test or a check which was bound to another criterion. */
export async function holdToBindings(
  run: Run<IssueDetails>,
  prepared: PreparedIssue,
  decisions: readonly Decision[],
): Promise<Held> {
  const settled = prepared.criteria.filter(({ literal }) => literal?.settles).map(({ id }) => id);
  const bound = decisions.filter(
    ({ id, by, verdict }) => by === "check" && verdict === "pass" && !settled.includes(id),
  );
  const ids = bound.map(({ id }) => id);
  const held: Held = { criteria: [...decisions], bindings: new Map() };
  if (bound.length === 0) return held;

  const logged = await mapLimited(prepared.requirements, 1, (each) => fromDocket(run, prepared.pin, each, ids));
  const past = [...logged.flat(), ...fromReceipts(run, ids)];
  const naming = await linesNaming(prepared.pin, ids);
  for (const decision of bound) {
    const { id, evidence } = decision;
    // A report can bind a test that no source line names.
    const tests = naming.get(id) ?? evidence.filter(({ kind }) => kind === "test").map(({ ref }) => ref);
    const binding = digestOf([tests, run.project.settings.checks?.[id] ?? ""]);
    const other = await boundTo(past, id, binding, decisions);
    if (other === undefined) held.bindings.set(id, binding);
    else held.criteria[decisions.indexOf(decision)] = withdrawn(decision, other);
  }
  return held;
}

/** The text that the binding was made for, if that is not the criterion which has the id now. */
async function boundTo(
  past: readonly Earlier[],
  id: string,
  binding: string,
  now: Earlier["criteria"],
): Promise<string | undefined> {
  for (const { criteria, bindingOf } of past) {
    const then = criteria.find((criterion) => criterion.id === id);
    if (then && (await bindingOf(id)) === binding) return isSameCriterion(id, criteria, now) ? undefined : then.text;
  }
  return undefined;
}

/** A light rewording keeps its tests. A move, a changed figure or mostly other words do not. */
export function isSameCriterion(id: string, before: Earlier["criteria"], after: Earlier["criteria"]): boolean {
  const wordsOf = (text = ""): string[] => unique(text.toLowerCase().match(/\p{L}+|\d+/gu) ?? []);
  const [was = [], is = []] = [before, after].map((list) => wordsOf(list.find((each) => each.id === id)?.text));
  const [lost, gained] = [was.filter((word) => !is.includes(word)), is.filter((word) => !was.includes(word))];
  const isElsewhere = (words: string[], list: Earlier["criteria"]): boolean =>
    list.some((other) => other.id !== id && wordsOf(other.text).join() === words.join());
  if (was.join() === is.join()) return true;
  if (isElsewhere(was, after) || isElsewhere(is, before)) return false;
  const changesSense = [...lost, ...gained].some((word) => /^(?:\d+|no|not|never)$/.test(word));
  return !changesSense && lost.length * 2 < was.length && gained.length * 2 < is.length;
}

function withdrawn(decision: Decision, other: string): Decision {
  const justification = `The test or check that names ${decision.id} was bound when that id meant "${truncate(oneLine(other), 200)}". Renumber it; if it does test this criterion, edit the line that names the id.`;
  return { ...decision, verdict: "error", cause: "unobserved", justification };
}

function fromReceipts({ project, subject }: Run<IssueDetails>, ids: readonly string[]): Earlier[] {
  return unique([...ids.map(ownerOf), subject])
    .flatMap((owner) => project.ledger.history<IssueDetails>("issue", owner).verdicts())
    .sort((a, b) => compareText(a.started_at, b.started_at))
    .map(({ criteria, details }) => ({ criteria, bindingOf: (id) => details.notes[id]?.binding }));
}

/** The issue just before each edit and each comment, with the bindings of the last commit made by then. */
async function fromDocket(
  { project }: Run<IssueDetails>,
  pin: Pin,
  { issue, comments }: Requirement,
  ids: string[],
): Promise<Earlier[]> {
  if (!issue) return [];
  const edits = await descriptionEdits(project, issue.id);
  const times = unique([...edits, ...comments].flatMap(({ at }) => at ?? [])).sort((a, b) => a - b);
  return times.map((time) => {
    const description = edits.find(({ at }) => at >= time)?.before ?? issue.description;
    const earlier = comments.filter(({ at = time }) => at < time);
    const bindings = once(async () => {
      const commit = await pin.git.text(["rev-list", "-1", `--min-age=${time - 1}`, pin.revision]);
      return commit ? bindingsAt(project.pins.commit(commit), ids, project.settings.checks) : undefined;
    });
    return {
      criteria: textsOf(description, earlier).map((text, index) => ({ id: idAt(issue.id, index), text })),
      bindingOf: async (id) => (await bindings())?.get(id),
    };
  });
}

function textsOf(description: string, comments: Requirement["comments"]): string[] {
  try {
    const written = parseCriteria(description, "", "tasks").criteria.map(({ text }) => text);
    return amend(written, comments).criteria.map(({ text }) => text);
  } catch (error) {
    // A description that could not be read gave no criterion an id.
    if (error instanceof Refusal) return [];
    throw error;
  }
}

/** Only whether a check is still today's matters, so the old settings are searched and not parsed. */
async function bindingsAt(pin: Pin, ids: string[], checks: Record<string, string> = {}): Promise<Map<string, string>> {
  const [naming, settings = ""] = await Promise.all([linesNaming(pin, ids), pin.read("verdict.yaml")]);
  const entries = ids.flatMap((id) => {
    const check = settings.includes(id) && settings.includes(checks[id] ?? "") ? checks[id] : undefined;
    return naming.has(id) || check ? [[id, digestOf([naming.get(id) ?? [], check ?? ""])] as const] : [];
  });
  return new Map(entries);
}

/** The lines of test source that name each id. A binding comment comes with the line below it. */
async function linesNaming(pin: Pin, ids: string[]): Promise<Map<string, string[]>> {
  const naming = new Map<string, string[]>();
  for (const [id, mentions] of await findMentions(pin, ids)) {
    const lines = await mapLimited(mentions, 1, async ({ path, line }) => {
      const [own = "", next = ""] = ((await pin.read(path)) ?? "").split("\n").slice(line - 1, line + 1);
      return oneLine(own.includes("specscore:verifies") || !own.includes(id) ? `${own} ${next}` : own);
    });
    naming.set(id, lines.sort());
  }
  return naming;
}
