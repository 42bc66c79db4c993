import path from "node:path";
import { Cache } from "../base/cache.ts";
import { isTempFile } from "../base/files.ts";
import { BUILD } from "../generated/build.ts";
import type { Settings } from "../generated/settings.ts";
import { EventLog } from "../ledger/event-log.ts";
import { Ledger } from "../ledger/ledger.ts";
import { isLedgerFile } from "../ledger/paths.ts";
import type { Repository } from "./git/repository.ts";
import type { Snapshot } from "./git/snapshot.ts";
import { Snapshots } from "./git/snapshots.ts";
import { findEventLog, loadSettings, SETTINGS_FILE, settingsAt } from "./settings.ts";

/** A repository as one command, or one pass of the daemon, sees it. What it has read, it keeps. */
export interface Project {
  repository: Repository;
  root: string;
  /** Where the user stands: paths that they type are relative to it. */
  cwd: string;
  settings: Settings;
  ledger: Ledger;
  events: EventLog;
  snapshots: Snapshots;
  cache: Cache;
  /** Everything is source but our own files, views, the workflows' bookkeeping and `source.ignore`. */
  isSource(path: string): boolean;
  /** `isSource` as the settings of another commit have it. Settings that are not valid there hide nothing. */
  sourceFilterAt(snapshot: Snapshot): Promise<(path: string) => boolean>;
}

export interface ProjectOptions {
  cwd: string;
  isBookkeeping(path: string, settings: Settings): boolean;
  /** Keeps even the caches unwritten. */
  readOnly?: boolean;
}

export async function loadProject(repository: Repository, options: ProjectOptions): Promise<Project> {
  const { root } = repository;
  const cache = new Cache(path.join(repository.stateDir, "cache"), !options.readOnly);
  const settings = await loadSettings(root, cache);
  const events = new EventLog(root, await findEventLog(root));
  const isRecord = (file: string, given: Settings): boolean => isLedgerFile(file) || options.isBookkeeping(file, given);
  const sourceFilter = async (given: Settings): Promise<Project["isSource"]> => {
    const ignore = given.source?.ignore ?? [];
    const isIgnored = ignore.length > 0 ? (await import("../base/glob.ts")).globMatcher(ignore) : () => false;
    return (file) =>
      file !== SETTINGS_FILE &&
      file !== events.name &&
      !isRecord(file, given) &&
      !isIgnored(file) &&
      !isTempFile(file.slice(file.lastIndexOf("/") + 1));
  };
  const isSource = await sourceFilter(settings);
  const sourceFilterAt = async (snapshot: Snapshot): Promise<Project["isSource"]> =>
    sourceFilter((await settingsAt(snapshot)) ?? {});
  const key = `${BUILD} ${JSON.stringify(settings)}`;
  const snapshots = new Snapshots(repository, isSource, {
    isLeftOut: (file) => isRecord(file, settings),
    cache,
    name: "listing",
    key,
  });
  const ledger = new Ledger(root, cache);
  return { repository, root, cwd: options.cwd, settings, ledger, events, snapshots, cache, isSource, sourceFilterAt };
}
