import fs from "node:fs";
import path from "node:path";
import { sha256 } from "../../base/digest.ts";
import { ifPresent, listFolder } from "../../base/files.ts";
import { GATES } from "../../gates/list.ts";
import { recordedTargets } from "../../gates/select.ts";
import { LEDGER_FOLDER, RECEIPT_NAME, subjectFolder } from "../../ledger/paths.ts";
import type { Project } from "../../repo/project.ts";
import type { Target } from "../../verify/targets.ts";
import { SETTLE_MS } from "./commits.ts";

const PROJECTED = ["projected", "projected 1"] as const;

interface Folder {
  mtimeMs: number;
  mayChange: boolean;
  subfolders: string[];
  /** A hash of the names of its receipts; empty when it has none. */
  receipts: string;
}

/** Notices receipts that come from elsewhere, such as a pull, whose views may need writing. */
export class Arrivals {
  #folders = new Map<string, Folder>();
  /** Each folder's receipts when its views were last brought up to date. */
  #projected: Record<string, string> | undefined;
  /** Whether something has arrived that git may still be writing. */
  isSettling = false;

  /** Changes whenever a receipt comes or goes. Only folders whose time has changed are listed again. */
  signature(root: string): string {
    const folders = new Map<string, Folder>();
    const visit = (folder: string): void => {
      const mtimeMs = ifPresent(() => fs.statSync(path.join(root, folder)).mtimeMs);
      if (mtimeMs === undefined) return;
      const known = this.#folders.get(folder);
      const current = known?.mtimeMs === mtimeMs && !known.mayChange ? known : readFolder(root, folder, mtimeMs);
      folders.set(folder, current);
      for (const name of current.subfolders) visit(`${folder}/${name}`);
    };
    for (const { name } of GATES) visit(`${LEDGER_FOLDER}/${name}`);
    this.#folders = folders;
    return [...folders.values()].map(({ receipts }) => receipts).join();
  }

  /** The subjects whose receipts have changed. `now` does not wait for the folder to rest. */
  async collect(project: Project, now: boolean): Promise<Target[]> {
    this.signature(project.root);
    const projected = this.#load(project);
    const changed = new Map(
      [...this.#folders].filter(([folder, { receipts }]) => receipts !== (projected[folder] ?? "")),
    );
    const isRecent = [...changed.values()].some(({ mtimeMs }) => Math.abs(Date.now() - mtimeMs) < SETTLE_MS);
    // A view written during a pull would conflict with the files that git is about to write.
    this.isSettling = changed.size > 0 && isRecent && !now;
    if (changed.size === 0 || this.isSettling || project.repository.operationUnderWay()) return [];
    for (const [folder, { receipts }] of changed) if (receipts === "") delete projected[folder];
    const targets = await recordedTargets(project, {});
    return targets.filter(({ name, subject }) => changed.has(subjectFolder(name, subject)));
  }

  /** Whether a subject's views matched its receipts at the last look. */
  isProjected(project: Project, { name, subject }: Target): boolean {
    const folder = subjectFolder(name, subject);
    return (this.#load(project)[folder] ?? "") === (this.#folders.get(folder)?.receipts ?? "");
  }

  markProjected(project: Project, targets: readonly Target[]): void {
    if (targets.length === 0) return;
    this.signature(project.root);
    const projected = this.#load(project);
    for (const { name, subject } of targets) {
      const folder = subjectFolder(name, subject);
      projected[folder] = this.#folders.get(folder)?.receipts ?? "";
    }
    project.cache.set(...PROJECTED, projected);
  }

  #load({ cache }: Project): Record<string, string> {
    this.#projected ??= cache.get<Record<string, string>>(...PROJECTED) ?? {};
    return this.#projected;
  }
}

function readFolder(root: string, folder: string, mtimeMs: number): Folder {
  const entries = listFolder(path.join(root, folder));
  const names = entries.map(({ name }) => name).filter((name) => RECEIPT_NAME.test(name));
  const subfolders = entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
  // File times are coarse: a folder that changed just now may change again under the same time.
  const mayChange = Math.abs(Date.now() - mtimeMs) < 50;
  return { mtimeMs, mayChange, subfolders, receipts: names.length > 0 ? sha256(names.sort().join()) : "" };
}
