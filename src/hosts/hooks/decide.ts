import type { Done, Review } from "../../api/done/answer.ts";
import { unique } from "../../base/collections.ts";
import { digestOf } from "../../base/digest.ts";
import { mendReason, notDoneNotice, problemReason, reviewNotice, reviewReason, unprovenNotice } from "./messages.ts";
import { type Reply, uncheckedNotice } from "./reply.ts";
import type { Turn } from "./state.ts";

/** What `done` said, or why it could not say. With neither, there is no work to check. */
export interface Finding {
  answer?: Done;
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
  /** Names the tree, so that a problem is passed on once for each. */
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
  const allow = (notice?: string): Ruling => ({
    reply: { notice },
    blocks: 0,
    told,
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
    if (mayBlock && changedSource) return block(mendReason(answer, blocks + 1 === MOST_BLOCKS));
    return { ...allow(notDoneNotice(answer)), isUnfinished: true };
  }
  const untold = answer.review.filter((item) => !told.includes(reviewKey(item)));
  if (mayBlock && untold.length > 0) return block(reviewReason({ ...answer, review: untold }), untold.map(reviewKey));
  return allow(answer.review.length > 0 ? reviewNotice(answer) : unprovenNotice(answer));
}

/** Without its line, which moves with any edit above it. */
function reviewKey({ what, at, criterion, before, after }: Review): string {
  return digestOf({ what, file: at.replace(/:\d+$/, ""), criterion, before, after });
}
