import fs from "node:fs";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { sha256 } from "../base/digest.ts";
import { globMatcher } from "../base/glob.ts";
import { isEnvFile } from "../execution/checkout/env-files.ts";
import { isSettingsFile } from "../execution/checkout/local-settings.ts";
import { describeChange, findChange, type Input, input, listNames, type Marks } from "../execution/reuse/input.ts";
import { markOnMachine } from "../execution/reuse/machine.ts";
import type { Receipt } from "../generated/receipt.ts";
import type { Snapshot } from "../repo/git/snapshot.ts";
import type { Project } from "../repo/project.ts";
import { ALL_VARIABLES } from "../toolchains/trace.ts";

// What a receipt's tests read on this machine: variables, ignored files and files outside the repository. Even a digest
// would let a reader guess a short secret, so these stay in the clone's cache and never enter the receipt.

/** These differ between a terminal, a hook and the daemon, and `check` must give one answer in all of them. */
const DESCRIBES_TERMINAL = /^variable (PATH|\w*TERM(_\w+)?|\w*COLORS?|COLUMNS|LINES|npm_\w+)$/;
const EVERY_VARIABLE = input("variable", ALL_VARIABLES);

/** The marks of those of `inputs` that git does not hold. */
export async function markLocalInputs(
  { root, settings }: Project,
  snapshot: Snapshot,
  inputs: readonly Input[],
): Promise<Marks> {
  const tracked = await snapshot.projectFiles();
  const envFiles = [settings.tests ?? []].flat().flatMap((suite) => suite.env_file ?? []);
  const isCopied = globMatcher(settings.checkout?.copy ?? []);
  const isFromWorkingTree = (file: string): boolean =>
    isEnvFile(file) ||
    isSettingsFile(file) ||
    isCopied(file) ||
    (settings.checkout?.in_place === true && fs.existsSync(path.join(root, file)));
  const local = [
    ...listNames(inputs, "variable").map((name) => input("variable", name)),
    ...listNames(inputs, "outside").map((file) => input("outside", file)),
    ...[...listNames(inputs, "file").filter(isFromWorkingTree), ...(inputs.length > 0 ? envFiles : [])]
      .filter((file) => !tracked.has(file))
      .map((file) => input("outside", path.join(root, file))),
  ];
  return Object.fromEntries(
    local.flatMap((each) => (DESCRIBES_TERMINAL.test(each) ? [] : [[each, markOnMachine(each)]])),
  );
}

/** Whether the tests found anything that another clone may lack. */
export function needsThisMachine(marks: Marks): boolean {
  return Object.values(marks).some((mark) => mark !== "" && mark !== "folder");
}

export function keepLocalInputs({ cache }: Project, receipt: Receipt, marks: Marks): void {
  const entry = [cacheName(receipt), receipt.id] as const;
  if (Object.keys(marks).length > 0 && !isDeepStrictEqual(cache.get(...entry), marks)) cache.set(...entry, marks);
}

/** Why a receipt does not hold on this machine, though it holds for what is in git. */
export function findLocalChange({ cache }: Project, receipt: Receipt, isSameSource: boolean): string | undefined {
  const marks = cache.get<Marks>(cacheName(receipt), receipt.id);
  if (!marks) {
    const isUnknown = !isSameSource && receipt.footprint?.local;
    return isUnknown
      ? "the source changed, and its tests read variables or files that this clone cannot compare"
      : undefined;
  }
  // No two shells have all variables alike, so a test that copies them all would never be current.
  const isCopy = ([each, mark]: [Input, string]): boolean =>
    isSameSource && EVERY_VARIABLE in marks && each.startsWith("variable ") && mark !== "";
  const changed = findChange(Object.fromEntries(Object.entries(marks).filter((each) => !isCopy(each))), markOnMachine);
  return changed && describeChange(changed);
}

/** A few entries for each subject keep the cache from growing with every run. */
function cacheName({ gate, subject, id }: Receipt): string {
  return `local-inputs/${sha256(`${gate} ${subject}`).slice(0, 32)}-${sha256(id).slice(0, 1)}`;
}
