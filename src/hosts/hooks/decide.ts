import type { Review } from "../../api/done/answer.ts";
import { unique } from "../../base/collections.ts";
import { digestOf } from "../../base/digest.ts";
import { withoutLine } from "../../base/text.ts";
import type { Answer } from "./background.ts";
import { fixReason, notDoneNotice, problemReason, reviewNotice, reviewReason, warningNotice } from "./messages.ts";
import { type Reply, uncheckedNotice } from "./reply.ts";
import type { Turn } from "./state.ts";

/** What `done` said, or why it could not say. With neither, there is no work to check. */
export interface Finding {
  answer?: Answer;
  problem?: string;
  /** The problem lies in a file that the work changed. */
  isAgentsFault?: boolean;
}

type Counts = Pick<Turn, "blocks" | "told" | "isUnfinished">;

export interface Ruling extends Counts {
  reply: Reply;
  /** The work was checked and the agent stops, so the next turn starts from here. */
  isSettled: boolean;
}

interface Circumstances {
  showsNotices: boolean;
  /** False when the turn only wrote records, as by running `verdict done`. */
  changedSource: boolean;
  /** Identifies the working tree's content, so that a problem is reported once for each state of the tree. */
  source: string;
}

const MOST_BLOCKS = 3;

export function decideStop(turn: Counts, finding: Finding, circumstances: Circumstances): Ruling {
  const { showsNotices, changedSource, source } = circumstances;
  const { answer, problem, isAgentsFault = false } = finding;
  const { blocks, told, isUnfinished } = turn;
  const mayBlock = blocks < MOST_BLOCKS;
  const block = (reason: string, keys: string[] = []): Ruling => ({
    reply: { block: reason },
    blocks: blocks + 1,
    told: unique([...told, ...keys]),
    isUnfinished,
    isSettled: false,
  });
  const allow = (notice?: string, keys: string[] = []): Ruling => ({
    reply: { notice },
    blocks: 0,
    told: unique([...told, ...keys]),
    isUnfinished: false,
    isSettled: true,
  });

  if (problem !== undefined) {
    // Where the host shows the user nothing, only the agent can tell them.
    const key = digestOf({ problem, source });
    const isForAgent = (isAgentsFault || !showsNotices) && !told.includes(key);
    if (mayBlock && isForAgent) return block(problemReason(problem, isAgentsFault), [key]);
    return { ...allow(uncheckedNotice(problem)), isUnfinished, isSettled: false };
  }
  if (!answer) return allow();

  if (answer.next.length > 0) {
    if (mayBlock && changedSource) return block(fixReason(answer, blocks + 1 === MOST_BLOCKS));
    return { ...allow(notDoneNotice(answer)), isUnfinished: true };
  }
  const unreported = answer.review.filter((item) => !told.includes(reviewKey(item)));
  if (mayBlock && unreported.length > 0)
    return block(reviewReason({ ...answer, review: unreported }), unreported.map(reviewKey));

  // The user is shown each item once. Repeated at every stop, it would teach them to skip our notices.
  const unshown = answer.review.filter((item) => !told.includes(shownKey(item)));
  if (unshown.length > 0) return allow(reviewNotice(answer), unshown.map(shownKey));
  const isNew = (kind: string) => (id: string) => !told.includes(`${kind} ${id}`);
  const unproven = answer.claims
    .flatMap(({ proof, criterion }) => (proof?.grade === "unproven" ? criterion : []))
    .filter(isNew("unproven"));
  const untested = answer.doubts
    .flatMap(({ what, criterion, at }) => (what === "untested_criterion" ? (criterion ?? at ?? []) : []))
    .filter(isNew("untested"));
  const keys = [...unproven.map((id) => `unproven ${id}`), ...untested.map((id) => `untested ${id}`)];
  return keys.length > 0 ? allow(warningNotice(answer, unproven, untested), keys) : allow();
}

function shownKey(item: Review): string {
  return `shown ${reviewKey(item)}`;
}

/** Without its line, which moves with any edit above it. */
function reviewKey({ what, at, criterion, before, after }: Review): string {
  return digestOf({ what, file: withoutLine(at), criterion, before, after });
}
