import fs from "node:fs";
import path from "node:path";
import type { Environment } from "../../base/environment.ts";
import type { SuiteCheckout } from "../runner.ts";
import { injectedFile } from "./files.ts";
import { addOption, requireOption, SHIM_VARIABLE } from "./node-options.ts";
import { reporterVariables } from "./run.ts";

/**
 * Variables under which each Node process of a command loads an injected `preload` first, through any script.
 * Scripts often replace NODE_OPTIONS, so a `node` shim in PATH puts the preload back.
 */
export function preloadEnvironment({ scratch, env }: SuiteCheckout, preload: string): Environment {
  const shims = path.join(scratch, "bin");
  const bootstrap = path.join(shims, "bootstrap.cjs");
  const variables = { ...reporterVariables(scratch), [SHIM_VARIABLE]: shims };
  fs.mkdirSync(shims, { recursive: true });
  fs.writeFileSync(path.join(shims, "node"), fs.readFileSync(injectedFile("injection/node.sh")), { mode: 0o755 });
  fs.copyFileSync(injectedFile("injection/bootstrap.cjs"), bootstrap);
  fs.writeFileSync(path.join(shims, "bootstrap.json"), JSON.stringify({ variables, preload: injectedFile(preload) }));
  return { NODE_OPTIONS: addOption(env.NODE_OPTIONS, requireOption(bootstrap)), PATH: `${shims}:${env.PATH ?? ""}` };
}
