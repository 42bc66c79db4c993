import { digestOf } from "../base/digest.ts";
import type { Inputs } from "../generated/receipt.ts";
import type { Settings } from "../generated/settings.ts";
import { textDigest } from "./deciding/criterion.ts";
import { judgeIdentity } from "./deciding/earlier.ts";
import type { Inspected } from "./gate.ts";

/** The content that a verdict depends on, as digests. No sha and no time goes in, so a rebase changes nothing. */
export async function inputsOf(settings: Settings, gate: string, inspected: Inspected): Promise<Inputs> {
  const { snapshot, criteria, alsoSource, alsoCriteria } = inspected;
  const source = await snapshot.sourceDigest();
  const { checkout, tests, build, lint, timeout, checks } = settings;
  return {
    source: alsoSource === undefined ? source : digestOf([source, alsoSource]),
    criteria: digestOf([criteria.map(({ id, text }) => [id, textDigest(text)]), alsoCriteria]),
    settings: digestOf({
      tests,
      build,
      lint,
      timeout,
      checkout: { ...checkout, keep: undefined },
      checks: criteria.flatMap(({ id }) => (checks?.[id] === undefined ? [] : [[id, checks[id]]])),
      judge: judgeIdentity(settings),
      // `include` says which subjects there are, not how one is decided.
      gate: { ...(settings as Record<string, object | undefined>)[gate], include: undefined },
    }),
  };
}
