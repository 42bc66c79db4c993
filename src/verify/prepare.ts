import { Refusal } from "../base/errors.ts";
import { LIMITS } from "../base/limits.ts";
import type { Settings } from "../generated/settings.ts";
import type { Prepared, Request } from "./gate.ts";
import { assertUsable } from "./judges/settings.ts";
import type { Target } from "./targets.ts";

/** Reads the subject, or refuses it. Nothing is written. */
export async function prepareRun(request: Request, { gate, subject }: Target): Promise<Prepared> {
  const { events, settings } = request.project;
  events.locate();
  if (settings.judge) assertUsable(settings.judge);
  const prepared = await gate.prepare(request, subject);
  assertChecksSpelt(settings, prepared);
  if (prepared.criteria.length <= LIMITS.criteria) return prepared;
  throw new Refusal(
    "TOO_LARGE",
    `${subject} has ${prepared.criteria.length} criteria; the limit is ${LIMITS.criteria}. Split it.`,
  );
}

/** A key that is a criterion's id but for its case, or for the prefix that test comments use, was meant for it. */
function assertChecksSpelt({ checks = {} }: Settings, { criteria }: Prepared): void {
  const loosely = (id: string): string => id.toLowerCase().replace(/^(?:spec\/features|feature|\.)\//, "");
  const ids = new Map(criteria.map(({ id }) => [id.toLowerCase(), id]));
  for (const key of Object.keys(checks)) {
    const meant = ids.get(key.toLowerCase()) ?? ids.get(loosely(key));
    if (meant === undefined || criteria.some(({ id }) => id === key)) continue;
    throw new Refusal(
      "BAD_SETTINGS",
      `verdict.yaml has a check for ${key}, which would never run. Write its id as ${meant}.`,
    );
  }
}
