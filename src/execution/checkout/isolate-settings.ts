import fs from "node:fs";
import path from "node:path";
import { unique } from "../../base/collections.ts";
import type { Settings } from "../../generated/settings.ts";
import type { ConfiguredSuite } from "../../toolchains/choose.ts";

/** Settings for an isolated checkout in place of the working tree. With no `setup`, it gets the tree's packages. */
export function isolateSettings(settings: Settings, root: string, suites: readonly ConfiguredSuite[]): Settings {
  const { setup, copy } = settings.checkout ?? {};
  const packages = unique([".", ...suites.map(({ cwd }) => cwd)])
    .flatMap((folder) => ["node_modules", ".venv"].map((name) => path.posix.join(folder, name)))
    .filter((folder) => fs.existsSync(path.join(root, folder)));
  return {
    ...settings,
    checkout: { ...settings.checkout, in_place: false, copy: copy ?? (setup ? undefined : packages) },
  };
}
