import fs from "node:fs";
import path from "node:path";
import { parseEnv } from "node:util";
import type { Environment } from "../../base/environment.ts";
import { Refusal } from "../../base/errors.ts";
import { ifPresent, isInside } from "../../base/files.ts";
import { LIMITS } from "../../base/limits.ts";
import { assertSize, decodeText } from "../../base/text.ts";
import type { Suite } from "../../generated/settings.ts";
import type { CheckContext } from "./check.ts";

/** A suite's own variables, whose secrets the redactor learns here. */
export function suiteEnvironment(
  { root, redactor }: Pick<CheckContext, "root" | "redactor">,
  suite: Suite,
): Environment {
  const fromFile = suite.env_file ? readEnvFile(root, suite.env_file) : {};
  const own = Object.fromEntries(Object.entries(suite.env ?? {}).map(([name, value]) => [name, String(value)]));
  redactor.addVariables(fromFile, suite.env_file);
  redactor.addVariables(own);
  return { ...fromFile, ...own };
}

function readEnvFile(root: string, name: string): Environment {
  // It may be a link to a file elsewhere, as people share one between worktrees.
  const file = path.resolve(root, name);
  const stats = isInside(root, file) ? ifPresent(() => fs.statSync(file)) : undefined;
  if (!stats?.isFile()) {
    throw new Refusal(
      "NO_ENV_FILE",
      `The env_file ${name} is not a file in this repository. Create it, or change verdict.yaml.`,
    );
  }
  assertSize(name, stats.size, LIMITS.settingsBytes);
  return parseEnv(decodeText(fs.readFileSync(file))) as Environment;
}
