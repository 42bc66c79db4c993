import { once } from "../../base/collections.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import { settingsAt } from "../../repo/settings.ts";
import { type Confine, parseService } from "./access.ts";
import { confineOnLinux } from "./linux.ts";
import { confineOnMacos } from "./macos.ts";
import { probe } from "./probe.ts";
import { Sandbox } from "./sandbox.ts";

/** This machine has no sandbox, so code that the user never ran is not run. */
export interface NoSandbox {
  /** Why, and how to get one, in sentences. Agents read it, so it never mentions switching the sandbox off. */
  reason: string;
}

const SYSTEMS: Partial<Record<NodeJS.Platform, { confine: Confine; advice: string }>> = {
  linux: {
    confine: confineOnLinux,
    advice:
      "It needs Linux 5.11, util-linux 2.37 and user namespaces. An administrator can allow those on Ubuntu with `sysctl kernel.apparmor_restrict_unprivileged_userns=0`; docs/done.md covers containers.",
  },
  darwin: {
    confine: confineOnMacos,
    advice: "It needs sandbox-exec, which cannot start inside another sandbox. Run verdict from a terminal, or in CI.",
  },
};

/**
 * The sandbox, as the settings of `base` describe it. The work's own settings are not asked, or the work could open
 * the sandbox that it is about to run in.
 */
export async function findSandbox(base: Snapshot): Promise<Sandbox | NoSandbox> {
  const { sandbox = true, services = [] } = (await settingsAt(base))?.proof ?? {};
  if (!sandbox || isSwitchedOff()) return new Sandbox(undefined);
  const confine = await probeSystem();
  return "reason" in confine ? confine : new Sandbox(confine, services.map(parseService));
}

/** What `init` tells a person whose machine has no sandbox. Undefined if all is well. */
export async function explainMissingSandbox(): Promise<string | undefined> {
  const confine = isSwitchedOff() ? undefined : await probeSystem();
  return confine && "reason" in confine ? confine.reason : undefined;
}

function isSwitchedOff(): boolean {
  return process.env.VERDICT_SANDBOX === "off";
}

/** The answer is not stored: the same repository may be opened from a container, or from inside another sandbox. */
const probeSystem: () => Promise<Confine | NoSandbox> = once(async () => {
  const system = SYSTEMS[process.platform];
  if (!system) return { reason: `There is no sandbox for ${process.platform}. Run verdict on Linux or macOS.` };
  const fault = await probe(system.confine);
  return fault === undefined ? system.confine : { reason: `No sandbox works here (${fault}). ${system.advice}` };
});
