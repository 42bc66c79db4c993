import { listSome } from "../base/text.ts";
import type { Facts } from "../verify/facts/facts.ts";
import type { RuleFinding } from "../verify/findings.ts";

/** Work that claims a criterion for the first time must change something that its tests run. One item lists them all. */
export function alreadyTrue({ criteria }: Facts): RuleFinding[] {
  const idle = criteria
    .filter(({ claim, wasBound, reach }) => claim?.kind === "stated" && !wasBound && reach?.usesChange === false)
    .map(({ decision }) => decision)
    .filter(({ proof }) => proof?.edit?.kind !== "base");
  const [first] = idle;
  if (!first) return [];
  const ids = idle.map(({ id }) => id);
  const why = `The work claims ${listSome(ids)}, and changes nothing that the tests run. Either it held already, or the tests do not check it.`;
  const after = idle.flatMap(({ bindings = [] }) =>
    bindings.map(({ target, digest = "" }) => `${target} ${digest}`.trim()),
  );
  return [
    {
      review: {
        what: "already_true",
        at: first.location ?? first.id,
        criterion: first.id,
        before: ids.join(", "),
        after: after.join(", "),
        why,
      },
    },
  ];
}
