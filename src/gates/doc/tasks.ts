import path from "node:path";
import { groupBy, remember } from "../../base/collections.ts";
import { parseMarkdown } from "../../base/markdown/document.ts";
import type { Settings } from "../../generated/settings.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import { wordsDigest } from "../../specs/bindings/binding.ts";
import { localName } from "../../specs/bindings/names.ts";
import { findDoneMarks, isFinishedStatus, readProgress, type Tracker } from "../../specs/done-marks.ts";
import { readSpec } from "../../specs/read.ts";
import { readTasks } from "../../specs/tasks.ts";
import type { Criterion } from "../../verify/deciding/criterion.ts";
import type { TaskClaim } from "../../verify/gate.ts";
import { criteriaInFiles, isInArchive, specOfOwner } from "./versions.ts";
import { findUnlisted } from "./workflows.ts";

// Finds the files in which each workflow calls a spec's criteria done.

const OPENSPEC_DELTA = /^((?:.*\/)?changes\/.+?)\/specs\/.*spec\.md$/;
const OPENSPEC_SPEC = /(?:^|\/)openspec\/specs\//;
/** spec-kit's and Kiro's. Another file in the folder is not what its tasks refer to. */
const HAS_TASKS_BESIDE = /(?:^|\/)(?:spec|requirements|bugfix)\.md$/i;
const GSD_PHASE = /^((?:.*\/)?\.planning\/(?:milestones\/[^/]+-)?)phases\//;
const TRACKER = /(?:^|\/)(?:tasks\.md|sprint-status\.yaml|ROADMAP\.md)$/;
const SPRINT_FOLDERS = [".", "..", "../implementation-artifacts", "sprint-artifacts"];

const archivesBySnapshot = new WeakMap<Snapshot, Promise<Map<string, string[]>>>();

/** The criteria that a tick, a status or an archived change calls done. */
export async function claimedByTasks(
  snapshot: Snapshot,
  file: string,
  criteria: readonly Criterion[],
  orStarted = false,
): Promise<TaskClaim[]> {
  if (isInArchive(file)) return criteria.map(({ id }) => ({ criterion: id, at: `${file}:1` }));
  if (OPENSPEC_SPEC.test(file)) return claimedByArchive(snapshot, file, criteria);
  const text = (await snapshot.read(file)) ?? "";
  const { items, reading } = readSpec(file, text);
  if (!reading) return [];
  const marks = findDoneMarks(reading, items, await readTrackers(snapshot, file, text), orStarted);
  return criteria.flatMap(({ id, location = "" }) => {
    const at = marks.get(Number(location.slice(file.length + 1)));
    return at === undefined ? [] : [{ criterion: id, at }];
  });
}

/** Unlisted specs that were edited or whose tasks were, and changes that were archived without updating their spec. */
export async function findUnlistedClaims(
  settings: Settings,
  snapshot: Snapshot,
  changed: readonly string[],
): Promise<string[]> {
  if (!changed.some((file) => /\.(?:md|yaml)$/.test(file))) return [];
  const files = await snapshot.projectFiles();
  const edited = new Set(changed);
  const folders = changed.filter((file) => TRACKER.test(file)).map((file) => file.replace(/[^/]*$/, ""));
  const touched = [...files.keys()].filter(
    (file) => edited.has(file) || folders.some((folder) => file.startsWith(folder)),
  );
  const unmerged = changed.filter((file) => isInArchive(file) && files.has(file) && !edited.has(specOfOwner(file)));
  const candidates = findUnlisted(settings, touched).map(({ subject }) => subject);
  for (const file of unmerged) if (findUnlisted({}, [specOfOwner(file)]).length > 0) candidates.push(file);
  const claimed: string[] = [];
  for (const file of candidates) {
    if ((await claimedByTasks(snapshot, file, await criteriaInFiles(snapshot, [file]))).length > 0) claimed.push(file);
  }
  return claimed;
}

async function readTrackers(snapshot: Snapshot, file: string, text: string): Promise<Tracker[]> {
  const folder = path.posix.dirname(file);
  const trackers: Tracker[] = [];
  const add = async (
    tracker: string,
    read: (text: string) => Tracker["tasks"] | Promise<Tracker["tasks"]>,
  ): Promise<void> => {
    const content = tracker.startsWith("../") ? undefined : await snapshot.read(tracker);
    if (content !== undefined) trackers.push({ file: tracker, tasks: await read(content) });
  };
  if (HAS_TASKS_BESIDE.test(file)) {
    const change = OPENSPEC_DELTA.exec(file)?.[1];
    const tasksFile = path.posix.join(change ?? folder, "tasks.md");
    await add(tasksFile, (content) => readTasks(parseMarkdown(content, tasksFile)));
  }
  const planning = GSD_PHASE.exec(file)?.[1];
  if (planning) {
    const roadmap = `${planning}ROADMAP.md`;
    await add(roadmap, (content) => readProgress(parseMarkdown(content, roadmap)));
  }
  if (/story \d+\.\d/i.test(text) || /\d+[.-]\d+\b[^/]*$/.test(file)) {
    for (const relative of SPRINT_FOLDERS)
      await add(path.posix.join(folder, relative, "sprint-status.yaml"), (content) =>
        readSprint(snapshot, file, content),
      );
  }
  return trackers;
}

/** BMAD's `1-2-title: done`. A story that has a file of its own is claimed there, and not again in the list of epics. */
async function readSprint(snapshot: Snapshot, file: string, text: string): Promise<Tracker["tasks"]> {
  const isEpics = /epic[^/]*$/i.test(file) && !/\d+[.-]\d+\b[^/]*$/.test(file);
  const names = new Set(
    isEpics ? [...(await snapshot.projectFiles()).keys()].map((each) => path.posix.basename(each)) : [],
  );
  const finished = new Map<string, number>();
  for (const [index, line] of text.split("\n").entries()) {
    const [, key, epic, story, status = ""] = /^\s+["']?((\d+)-(\d+)\b[^\s:"']*)["']?:(.*)/.exec(line) ?? [];
    if (isFinishedStatus(status, true) && !names.has(`${key}.md`) && !names.has(`spec-${key}.md`))
      finished.set(`story ${epic}.${story}`, index + 1);
  }
  return { finished, open: new Set() };
}

/** Archiving an OpenSpec change merges its scenarios into the main spec, and says that they are built. */
async function claimedByArchive(
  snapshot: Snapshot,
  file: string,
  criteria: readonly Criterion[],
): Promise<TaskClaim[]> {
  const archives = await remember(archivesBySnapshot, snapshot, async () =>
    groupBy([...(await snapshot.projectFiles()).keys()].filter(isInArchive).sort(), specOfOwner),
  );
  const archived = await criteriaInFiles(snapshot, archives.get(file) ?? []);
  const byWords = new Map(archived.map((each) => [wordsDigest(each), each.location]));
  const byName = new Map(archived.map((each) => [localName(each.id), each.location]));
  return criteria.flatMap((criterion) => {
    const at = byName.get(localName(criterion.id)) ?? byWords.get(wordsDigest(criterion));
    return at === undefined ? [] : [{ criterion: criterion.id, at }];
  });
}
