import { type Literal, readLiteral } from "../../execution/checks/literal.ts";
import { markBareCommands } from "../../execution/checks/named-commands.ts";
import type { EvidenceKind } from "../../generated/receipt.ts";
import { escapeInId } from "../../repo/git/claims.ts";
import type { Criterion } from "../../verify/deciding/criterion.ts";
import { MARKER, type Spec } from "./spec.ts";

export interface Goal extends Criterion {
  literal: Literal;
  /** Its criterion is that the whole suite passes, which the sweep shows. */
  isSuite: boolean;
}

const GOAL_ID = /^(.+)#goal:(\d+)$/;
const WHOLE_SUITE =
  /^(?:(?:all|the|full|whole|entire|existing) )+(?:(?:test )?suite (?:still )?passes|tests (?:still )?pass)\.?$/i;
// Everything is run at HEAD, so these words set no condition.
const AT_HEAD = /(?<=\b(?:exits? \d+|pass|passes)) at HEAD(?=\.?$|\. )/gm;

export function goalsOf({ path, goals = [] }: Spec): Goal[] {
  return goals.map(({ number, text, line }) => {
    const plain = markBareCommands(text.replace(AT_HEAD, ""));
    const literal = readLiteral(plain);
    const isSuite = literal.commands.length === 0 && WHOLE_SUITE.test(literal.rest);
    const { unrunnable } = literal;
    return {
      id: `${escapeInId(path, "%")}#goal:${number}`,
      text,
      location: `${path}:${line}`,
      literal,
      notRun: unrunnable,
      isSuite,
      judge: !isSuite,
      presumedNeed: literal.settles || isSuite ? undefined : presumeNeed(plain, literal),
      context: unrunnable.length > 0 ? `These commands were not run: ${unrunnable.join("; ")}` : undefined,
    };
  });
}

export function specOfGoal(id: string): string | undefined {
  return GOAL_ID.exec(id)?.[1]?.replace(/(?:%[0-9A-F]{2})+/g, (code) =>
    Buffer.from(code.replaceAll("%", ""), "hex").toString(),
  );
}

export function numberOfGoal(id: string): string {
  return GOAL_ID.exec(id)?.[2] ?? id;
}

const WORDING =
  /\b(?:states?|says?|records|requires|defines|mentions|documents|describes|explains|names|carries|contains?|lists?|places|exists?|(?:has|have) (?:an?|no) `)/i;
const NAMES_FILE = /`[\w.@-]+[./][^`\s]+`|\w\.md\b|\b(?:readme|changelog|the (?:file|diff|section))\b/i;

/**
 * A judge says what evidence a goal calls for, and a `command` judge may leave that out. Its pass then stands only if
 * every clause that the goal's commands leave open is about what a file says.
 */
function presumeNeed(text: string, { rest }: Literal): EvidenceKind {
  const clauses = rest.replace(/`[^`]*`/g, "`").split(/[.;] |, (?:and|but) | and (?=the |an? |it )/);
  if (NAMES_FILE.test(rest) && clauses.every((clause) => WORDING.test(clause))) return "text";
  return MARKER.test(text) || /[`\d]|\btest/i.test(text) ? "measurement" : "opinion";
}
