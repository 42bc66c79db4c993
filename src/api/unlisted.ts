import { flatMapInTurn, unique } from "../base/collections.ts";
import { listSome, plural } from "../base/text.ts";
import { SPEC_SOURCES } from "../gates/list.ts";
import type { Project } from "../repo/project.ts";
import type { Target } from "../verify/targets.ts";

type UnlistedTarget = Target & { pattern: string };

/** The specs of a known workflow that the settings miss, as those of an earlier `init` may. */
export async function findUnlistedTargets(project: Project): Promise<UnlistedTarget[]> {
  const files = [...(await (await project.snapshots.workingTree()).projectFiles()).keys()];
  return flatMapInTurn(SPEC_SOURCES, async (entry) => {
    const gate = await entry.load();
    const specs = gate.documents?.findUnlisted(project.settings, files) ?? [];
    return specs.map((spec) => ({ name: entry.name, gate, ...spec }));
  });
}

export function describeUnlisted(targets: readonly UnlistedTarget[]): string[] {
  if (targets.length === 0) return [];
  const names = targets.map(({ subject }) => subject);
  const specs = `${plural(targets.length, "spec")} (${listSome(names, 2)})`;
  const patterns = unique(targets.map(({ pattern }) => JSON.stringify(pattern))).join(", ");
  return [`doc.include in verdict.yaml misses ${specs}. Add ${patterns} to it, or leave one out with a "!" before it.`];
}
