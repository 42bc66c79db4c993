import { bind } from "../../api/bind.ts";
import { show } from "../../api/browse.ts";
import type { Done } from "../../api/done/answer.ts";
import { done } from "../../api/done/done.ts";
import { criteria } from "../../api/listings.ts";
import type { CallOptions } from "../../api/open.ts";
import { status } from "../../api/status.ts";
import { suggest } from "../../api/suggest.ts";
import { describeOutcome, describeVerdict } from "../../api/totals.ts";
import { readTreeState } from "../hooks/fingerprint.ts";
import { fitItems, page } from "./pages.ts";
import { BIND, CRITERIA, DONE, flag, list, PAGE_INPUT, type Schema, SHOW, STATUS, SUGGEST, text } from "./schemas.ts";

// No tool attests, signs or integrates: those record a person's decision.

export interface Input {
  subjects?: string[];
  offset?: number;
  since?: string;
  fresh?: boolean;
  id?: string;
  criterion?: string;
  tests?: string[];
  remove?: boolean;
}

/** A result as it stands when it is handed out, which may be long after the work ended. */
export type Delivery = () => Promise<object> | object;

export interface ToolCall extends CallOptions {
  /** The root of a worktree. */
  cwd: string;
}

export interface Tool {
  name: string;
  description: string;
  input: Record<string, Schema>;
  required?: string[];
  output: Record<string, Schema>;
  isReadOnly: boolean;
  run(input: Input, call: ToolCall): Promise<Delivery>;
}

const SUBJECTS = list(text(), "Spec files or feature names. Default: all");
const LIST_CHARACTERS = 6_000;
const EVIDENCE_CHARACTERS = 1_500;

export const TOOLS: readonly Tool[] = [
  {
    name: "done",
    description:
      "Is the work done? Runs the tests on the working tree: each claimed criterion needs a passing test that can fail, nothing may break, and no goal may move. Call it before you say that work is done, and fix what next lists.",
    input: {
      subjects: list(text(), "Criterion ids or specs to claim, beside those that the work claims itself"),
      since: text(
        "Where the work began. Default: the merge base or, on the default branch, the last commit that was done",
      ),
      fresh: flag("Reuse no earlier result"),
    },
    output: DONE,
    isReadOnly: false,
    async run({ subjects, since, fresh }, call) {
      const before = await readTreeState(call.cwd);
      const answer = await done({ ...call, subjects, since, fresh });
      return async () => {
        const isOutdated = (await readTreeState(call.cwd)).source !== before.source;
        return { ...shorten(answer), worktree: call.cwd, ...(isOutdated ? { done: false, outdated: true } : {}) };
      };
    },
  },
  {
    name: "criteria",
    description: "Lists acceptance criteria with their ids, words and bound tests. Runs nothing.",
    input: { subjects: SUBJECTS, ...PAGE_INPUT },
    output: CRITERIA,
    isReadOnly: true,
    async run({ subjects, offset }, call) {
      const listed = await criteria({ ...call, subjects });
      const [unseen, dead] = [fitItems(listed.unseen, LIST_CHARACTERS), fitItems(listed.dead, LIST_CHARACTERS)];
      return () => ({ ...page("criteria", listed.criteria, offset), unseen, dead });
    },
  },
  {
    name: "status",
    description: "The latest recorded verdict of each spec, and whether it still holds. Runs nothing.",
    input: { subjects: SUBJECTS, ...PAGE_INPUT },
    output: STATUS,
    isReadOnly: true,
    async run({ subjects, offset }, call) {
      const result = await status({ ...call, subjects });
      return () => ({ ...page("subjects", result.subjects, offset), totals: result.totals });
    },
  },
  {
    name: "show",
    description:
      "One recorded run: each criterion's verdict, its proof and the tests' output. Name its spec; the default is the newest receipt, which may be an answer of done.",
    input: { subjects: list(text(), "One spec file or feature name"), id: text("A receipt's id"), ...PAGE_INPUT },
    output: SHOW,
    isReadOnly: true,
    async run({ subjects, id, offset }, call) {
      const { receipt, freshness, evidence } = await show({ ...call, subjects, id });
      const rank = (state: string): number => (state === "fail" || state === "error" ? 0 : 1);
      const decisions = receipt.criteria
        .map((decision) => ({ ...decision, state: describeVerdict(decision) }))
        .sort((a, b) => rank(a.state) - rank(b.state));
      const tails = Object.entries(evidence).flatMap(([file, output]) =>
        output === null ? [] : [[file, output.slice(-EVIDENCE_CHARACTERS)]],
      );
      return () => ({
        id: receipt.id,
        subject: receipt.subject,
        outcome: receipt.outcome,
        state: describeOutcome(receipt),
        findings: fitItems(receipt.findings, LIST_CHARACTERS),
        review: fitItems(receipt.review ?? [], LIST_CHARACTERS),
        freshness,
        ...page("criteria", decisions, offset),
        evidence: Object.fromEntries(fitItems(tails, LIST_CHARACTERS)),
      });
    },
  },
  {
    name: "suggest",
    description:
      "Ranks existing tests for each criterion that has none. Read a test before you bind it: the best may not fit. Runs nothing.",
    input: { subjects: list(text(), "Specs or criterion ids. Default: all"), ...PAGE_INPUT },
    output: SUGGEST,
    isReadOnly: true,
    async run({ subjects, offset }, call) {
      const { suggestions, unseen } = await suggest({ ...call, subjects });
      return () => ({ ...page("suggestions", suggestions, offset), unseen: fitItems(unseen, LIST_CHARACTERS) });
    },
  },
  {
    name: "bind",
    description: "Says which tests decide a criterion, in verdict.bindings.yaml. A new binding claims the criterion.",
    input: {
      criterion: text("Its id"),
      tests: list(text(), "Test ids, or file:line from the repository's root"),
      remove: flag("Unbind them. Dropping a committed binding needs a person's review"),
    },
    required: ["criterion"],
    output: BIND,
    isReadOnly: false,
    async run({ criterion = "", tests, remove }, call) {
      const bound = await bind({ ...call, criterion, tests, remove });
      return () => bound;
    },
  },
];

/** Receipts and proofs are for `show`. Of a long list, the first items are enough to go on with. */
function shorten({ receipts, approved: _, claims, next, review, doubts, ...rest }: Done): object {
  const graded = claims.map(({ criterion, by, holds, proof }) => ({ criterion, by, holds, proof: proof?.grade }));
  const lists = Object.entries<readonly object[]>({ next, review, claims: graded, doubts });
  const kept = lists.map(([name, items]) => [name, fitItems(items, LIST_CHARACTERS)] as const);
  const total = (all: typeof kept | typeof lists): number => all.reduce((sum, [, items]) => sum + items.length, 0);
  return {
    ...rest,
    ...Object.fromEntries(kept),
    omitted: total(lists) - total(kept),
    receipts: receipts.map(({ id }) => id),
  };
}
