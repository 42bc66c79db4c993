import fs from "node:fs";
import path from "node:path";
import { remember, unique } from "../../../base/collections.ts";
import { attempt, Refusal } from "../../../base/errors.ts";
import type { Settings } from "../../../generated/settings.ts";
import type { Project } from "../../../repo/project.ts";
import { hasDependencyFolderName } from "../../../toolchains/known.ts";

// Every command loads this module, so it imports nothing heavy.

/** Where a task's files are. All paths are from the repository's root. */
export interface Layout {
  workspace: string;
  /** The folder that the plan's paths are relative to, and where its commands run. */
  home: string;
  plan?: string;
  card?: string;
  receipts: string;
}

const { join } = path.posix;
const WORKSPACES = [".wabblespec/state", ".wabblespec", "."];
const PLANS = ["plans", "specs", "."].flatMap((at) => [join(at, "current-wave-plan.md"), join(at, "wave-plan.md")]);
const CARDS = ["plans/task-card.md", "specs/task-card.md", "task-card.md"];
/** A folder that has none of these holds no workspace. */
const FIRST_STEPS = unique(
  WORKSPACES.flatMap((workspace) => [...PLANS, ...CARDS].map((file) => join(workspace, file).replace(/\/.*/, ""))),
);
const SEARCH_DEPTH = 3;
const NOT_SEARCHED = /^(?:\..*|target|dist|build|receipts|examples?|fixtures|tests?)$/;
const BOOKKEEPING = [
  /(?:^|\/)\.wabblespec\/(?:(?:state|plans|specs|receipts|checkpoints|sessions)\/|scope\.md$)/,
  /(?:^|\/)receipts\/(?:(?:guard-)?wave-\d+-receipt|(?:executor|execution|guard|verifier|deviation)-receipt|verification-wave-|deviation-wave-)[^/]*\.json(?:\.tmp)?$/,
  /^receipts\/[^/]+-receipt[^/]*\.json(?:\.tmp)?$/,
];
const nested = new WeakMap<Project, Layout[]>();

export function isBookkeeping(file: string, { wave }: Settings): boolean {
  if (!file.includes("receipts/") && !file.includes(".wabblespec/")) return false;
  if (BOOKKEEPING.some((pattern) => pattern.test(file))) return true;
  const own = wave?.workspace && join(wave.workspace, "receipts");
  return own === path.posix.dirname(file) && /\.json(?:\.tmp)?$/.test(file);
}

/** Every folder in which an executor receipt may land. */
export function receiptFolders(project: Project): string[] {
  const usual = WORKSPACES.map((workspace) => join(workspace, "receipts"));
  return unique([...usual, ...candidates(project).map(({ receipts }) => receipts)]);
}

/** The workspace: the one set, else the nearest above the user, else the `recorded` one, else the only one below. */
export function findLayout(project: Project, recorded?: string): Layout {
  const found = candidates(project);
  const layout = found.length === 1 ? found[0] : found.find(({ workspace }) => workspace === recorded);
  if (layout) return layout;
  const hint = "set wave.workspace in verdict.yaml";
  if (found.length === 0) {
    const expected = ".wabblespec/state/plans/current-wave-plan.md";
    throw new Refusal("NO_PLAN", `There is no wave plan or task card. Write ${expected}, or ${hint}.`);
  }
  const names = found.map(({ workspace }) => workspace).join(", ");
  throw new Refusal("AMBIGUOUS_WORKSPACE", `There are several wave workspaces: ${names}. Work in one, or ${hint}.`);
}

function candidates(project: Project): Layout[] {
  const { root, cwd, settings } = project;
  if (settings.wave?.workspace) return [layoutOf(root, join(settings.wave.workspace, ".").replace(/\/$/, ""))];
  const start = path.relative(root, fs.realpathSync(cwd));
  for (let folder = start.startsWith("..") ? "." : start || "."; ; folder = path.dirname(folder)) {
    const layout = layoutIn(root, folder);
    if (layout) return [layout];
    if (folder === ".") return remember(nested, project, () => searchBelow(root, ".", SEARCH_DEPTH));
  }
}

function searchBelow(root: string, folder: string, depth: number): Layout[] {
  if (depth === 0) return [];
  return subfolders(path.join(root, folder)).flatMap(
    (name) => layoutIn(root, join(folder, name)) ?? searchBelow(root, join(folder, name), depth - 1),
  );
}

function subfolders(folder: string): string[] {
  // A folder that cannot be listed must not stop the search of the others.
  const entries = attempt(() => fs.readdirSync(folder, { withFileTypes: true })) ?? [];
  const names = entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
  return names.filter((name) => !NOT_SEARCHED.test(name) && !hasDependencyFolderName(name));
}

function layoutIn(root: string, folder: string): Layout | undefined {
  if (!FIRST_STEPS.some((name) => fs.existsSync(`${root}/${folder}/${name}`))) return undefined;
  const layouts = WORKSPACES.map((name) => layoutOf(root, join(folder, name)));
  // A plain `plans/` or `specs/` folder is part of its parent's workspace.
  const whole = /^(?:plans|specs)$/.test(path.basename(folder)) ? layouts.slice(0, -1) : layouts;
  return whole.find(({ plan }) => plan) ?? whole.find(({ card }) => card);
}

function layoutOf(root: string, workspace: string): Layout {
  const first = (names: string[]): string | undefined =>
    names.map((name) => join(workspace, name)).find((file) => fs.existsSync(path.join(root, file)));
  const home = /^(.*)\/\.wabblespec(?:\/|$)/.exec(workspace)?.[1] ?? ".";
  return { workspace, home, plan: first(PLANS), card: first(CARDS), receipts: join(workspace, "receipts") };
}
