import { flatMapInTurn } from "../../base/collections.ts";
import { SETTINGS_FILE } from "../../repo/settings.ts";
import type { Review } from "./answer.ts";
import { reviewConfiguration } from "./configuration.ts";
import { reviewScripts } from "./scripts.ts";
import { changedSettings } from "./settings-edits.ts";
import type { Work } from "./work.ts";

/** Changes to how the tests are run. Any of them can turn a failure into a pass without touching a test. */
export async function reviewHarness(work: Work): Promise<Review[]> {
  const all = [
    ...reviewSettings(work),
    ...(await reviewScripts(work)),
    ...(await flatMapInTurn(work.changes, ({ path }) => reviewConfiguration(work, path))),
  ];
  return [...new Map(all.map((item) => [item.at, item])).values()];
}

/** The first settings of a repository move no goal, unless they pass a criterion by a command. */
function reviewSettings({ project, baseSettings, wasSetUp }: Work): Review[] {
  return changedSettings(baseSettings, project.settings)
    .filter(({ id }) => wasSetUp || id.startsWith("checks"))
    .map(({ id, change, before, now }) => {
      const at = id === SETTINGS_FILE ? id : `${SETTINGS_FILE}: ${id}`;
      return { what: "settings_changed", at, before, after: now, why: `A setting was ${change}.` };
    });
}
