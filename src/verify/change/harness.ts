import { flatMapInTurn } from "../../base/collections.ts";
import type { Comparison } from "../../repo/comparison.ts";
import { SETTINGS_FILE } from "../../repo/settings.ts";
import { readConfigurationEdit } from "./configuration.ts";
import type { HarnessEdit } from "./edits.ts";
import { readScriptEdits } from "./scripts.ts";
import { changedSettings } from "./settings.ts";

export type { HarnessEdit };

/** Changes to how the tests are run. Any of them can turn a failure into a pass without touching a test. */
export async function readHarnessEdits(comparison: Comparison): Promise<HarnessEdit[]> {
  const all = [
    ...readSettingEdits(comparison),
    ...(await readScriptEdits(comparison)),
    ...(await flatMapInTurn(comparison.files, ({ path }) => readConfigurationEdit(comparison, path))),
  ];
  return [...new Map(all.map((edit) => [edit.at, edit])).values()];
}

/** The first settings of a repository move no goal, unless they pass a criterion by a command. */
function readSettingEdits({ project, baseSettings, wasSetUp }: Comparison): HarnessEdit[] {
  return changedSettings(baseSettings, project.settings)
    .filter(({ id }) => wasSetUp || id.startsWith("checks"))
    .map(({ id, change, before, now }) => {
      const at = id === SETTINGS_FILE ? id : `${SETTINGS_FILE}: ${id}`;
      return { kind: "settings", at, change, before, after: now };
    });
}
