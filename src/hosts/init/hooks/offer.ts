import fs from "node:fs";
import path from "node:path";
import { ifPresent } from "../../../base/files.ts";
import { isOnPath } from "../../../base/programs.ts";
import { AGENT_HOSTS, hasOurHook } from "./hosts.ts";

/** A step for the agents that are installed or have settings here, and have no hook of ours yet. */
export function offerHooks(root: string): string[] {
  const names = Object.entries(AGENT_HOSTS).flatMap(([name, { programs, hooksFile }]) => {
    const isUsed = programs.some(isOnPath) || fs.existsSync(path.join(root, `.${name}`));
    const settings = ifPresent(() => fs.readFileSync(path.join(root, hooksFile), "utf8")) ?? "";
    return isUsed && !hasOurHook(settings) ? name : [];
  });
  if (names.length === 0) return [];
  return [`Run "verdict init --hooks ${names.join(",")}", so that an agent cannot stop on work that is not done.`];
}
