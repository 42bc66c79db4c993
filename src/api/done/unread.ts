import { firstLine } from "../../base/text.ts";
import { SETTINGS_FILE } from "../../repo/settings.ts";
import type { Doubt, Notes } from "./answer.ts";
import type { Subject } from "./subjects.ts";
import type { Work } from "./work.ts";

/** What an edited spec or test holds that was not read: a criterion may hide there. */
export function noteUnread({ changes }: Work, { target, now, refusal }: Subject): Notes {
  const isEdited = (place: string): boolean =>
    changes.some(({ path, change }) => change !== "deleted" && path === withoutLine(place));
  const spec = withoutLine(now?.found.criteria[0]?.location ?? target.subject);
  const reasons = refusal ? [firstLine(refusal.message)] : (now?.prepared.unseen ?? []);
  const dead = (now?.found.dead ?? []).filter(({ at }) => isEdited(spec) || isEdited(at));
  return {
    doubts: [
      ...(isEdited(spec) ? reasons : []).map((why): Doubt => ({ what: "unseen", at: spec, why })),
      ...dead.map(({ at, message }): Doubt => ({ what: "unseen", at, why: message })),
    ],
  };
}

/** With no spec, "nothing broke" says very little. */
export function noteNoSpecs(subjects: readonly Subject[]): Notes {
  const why = `No spec was found. Run "verdict init", or list yours under doc.include in ${SETTINGS_FILE}.`;
  return subjects.length > 0 ? {} : { doubts: [{ what: "unseen", why }] };
}

function withoutLine(place: string): string {
  return place.replace(/:\d+$/, "");
}
