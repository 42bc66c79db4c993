import { explain, isStorageError } from "../base/errors.ts";
import { recordedTargets } from "../gates/select.ts";
import { subjectFolder } from "../ledger/paths.ts";
import type { View } from "../ledger/projector.ts";
import { Projection, type ViewState } from "../ledger/projector.ts";
import { type Damage, uniqueDamage } from "../ledger/receipt.ts";
import type { Project } from "../repo/project.ts";
import type { Target } from "../verify/targets.ts";
import { type CallOptions, openProject } from "./open.ts";
import { withSession } from "./session.ts";

export interface RebuildOptions extends CallOptions {
  /** Only report drift. */
  check?: boolean;
  /** Also overwrite text that no receipt knows. */
  force?: boolean;
}

export interface Drift {
  path: string;
  state: Exclude<ViewState, "unchanged"> | "unreadable";
  /** Whether this call rewrote or removed the view. */
  mended: boolean;
  message?: string;
}

export interface Rebuilt {
  /** True when every view now matches the ledger and no receipt is damaged. */
  ok: boolean;
  unchanged: number;
  drift: Drift[];
  damaged: Damage[];
}

/** Replays receipts into views. It reads nothing but the ledger, and leaves files that already match alone. */
export async function rebuild(options: RebuildOptions = {}): Promise<Rebuilt> {
  const project = await openProject(options, options.check);
  const replay = async (current: Project): Promise<Rebuilt> =>
    replayViews(current, await recordedTargets(current, {}), options);
  return options.check ? replay(project) : withSession(project, options, (session) => replay(session.project));
}

/** Unless it only checks, the caller holds the lock. */
export function replayViews(project: Project, targets: readonly Target[], { check, force }: RebuildOptions): Rebuilt {
  const rebuilt: Rebuilt = { ok: true, unchanged: 0, drift: [], damaged: [] };
  for (const { name, gate, subject } of targets.filter((target) => target.gate.views)) {
    const history = project.ledger.history(name, subject);
    const verdicts = history.verdicts();
    const projection = new Projection(project.ledger, gate, () => verdicts);
    const damaged = history.damagedSince();
    rebuilt.damaged = uniqueDamage([...rebuilt.damaged, ...damaged]);
    project.ledger.forget(name, subject);
    let views: View[] = [];
    try {
      views = projection.views();
    } catch (error) {
      const { message } = explain(error);
      rebuilt.drift.push({ path: subjectFolder(name, subject), state: "unreadable", mended: false, message });
    }
    for (const view of views) {
      try {
        const found = projection.compare(view, force);
        if (found.state === "unchanged") {
          rebuilt.unchanged++;
          continue;
        }
        // With a receipt unreadable, an existing view may be newer than what the others give.
        const isSafe = found.state === "missing" || (found.state !== "foreign" && damaged.length === 0);
        const mended = !check && (isSafe || force === true);
        if (mended) projection.write(found);
        rebuilt.drift.push({ path: view.path, state: found.state, mended });
      } catch (error) {
        if (isStorageError(error)) throw error;
        rebuilt.drift.push({ path: view.path, state: "unreadable", mended: false, message: explain(error).message });
      }
    }
  }
  return { ...rebuilt, ok: rebuilt.damaged.length === 0 && rebuilt.drift.every(({ mended }) => mended) };
}
