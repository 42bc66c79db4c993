import { firstLine, withoutLine } from "../../base/text.ts";
import type { Change } from "../change/change.ts";
import type { Facts } from "./facts.ts";

/** What an edited spec or test holds that was not read: a criterion may hide there. */
export function listUnread({ files, subjects }: Change): Facts["unseen"] {
  const edited = new Set(files.flatMap(({ path, change }) => (change === "deleted" ? [] : path)));
  return subjects.flatMap(({ target, now, refusal }) => {
    const spec = withoutLine(now?.found.criteria[0]?.location ?? target.subject);
    const reasons = refusal ? [firstLine(refusal.message)] : (now?.prepared.unseen ?? []);
    const dead = (now?.found.dead ?? []).filter(({ at }) => edited.has(spec) || edited.has(withoutLine(at)));
    return [
      ...(edited.has(spec) ? reasons : []).map((why) => ({ at: spec, why })),
      ...dead.map(({ at, message }) => ({ at, why: message })),
    ];
  });
}
