import fs from "node:fs";
import path from "node:path";
import type { Cache } from "../../base/cache.ts";
import { mapInTurn, once, unique } from "../../base/collections.ts";
import { sha256 } from "../../base/digest.ts";
import { Refusal } from "../../base/errors.ts";
import { isInside, listFolder } from "../../base/files.ts";
import { globMatcher } from "../../base/glob.ts";
import { BUILD } from "../../generated/build.ts";
import type { Repository } from "../../repo/git/repository.ts";
import { isToolCache } from "../../toolchains/known.ts";
import { namesLocalInstall } from "./dependencies.ts";
import { findEnvFiles, isEnvFile } from "./env-files.ts";
import { type FolderState, findAdditions, readFolderState } from "./folder-state.ts";
import { copyFile, isAtOrUnder, lstat, realPath, walk } from "./folders.ts";
import { Repointer } from "./repoint.ts";
import type { WorkspaceRequest } from "./request.ts";
import type { Sources } from "./sources.ts";

export interface Copy {
  /** From the root, in the working tree and in the checkout alike. */
  path: string;
  /** Where its content really is. */
  from: string;
  /** Changes when the content does. */
  mark: string;
}

// Files in which installers write absolute paths: editable installs, launchers and activation scripts.
const HOLDS_PATHS = /(\.pth|\.egg-link|\/pyvenv\.cfg|editable[^/]*\.py|\/site-packages\/_[^/]+\.py|\/\.?bin\/[^/]+)$/;
const LARGEST_SCRIPT = 1024 * 1024;
// Older than any checked-out file, so that no build tool takes a copied product for up to date.
const LONG_AGO = new Date("2000-01-01T00:00:00Z");

/** What a checkout gets from the working tree: the `.env` files, and what `checkout.copy` names. */
export async function planCopies(request: WorkspaceRequest, sources: Sources): Promise<Copy[]> {
  const { root } = request.repository;
  const named = await resolveCopySetting(request, sources);
  const envFiles = findEnvFiles(root, sources).filter((file) => !named.some((folder) => isAtOrUnder(folder, file)));
  return mapInTurn([...named, ...envFiles], async (file) => {
    const from = realPath(path.join(root, file));
    return { path: file, from, mark: await markCopy(request.snapshot.cache, file, from) };
  });
}

/** Installed packages are many and seldom change, so their last state is kept and only checked. */
async function markCopy(cache: Cache | undefined, file: string, from: string): Promise<string> {
  const skip = (inner: string): boolean => isToolCache(file + inner);
  const entry = [`copies/${sha256(file).slice(0, 24)}`, `${BUILD} ${from}`] as const;
  const last = cache?.get<{ state: FolderState; mark: string }>(...entry);
  const since = last?.state.since;
  if (last && (await findAdditions(from, last.state, skip))?.length === 0) {
    if (last.state.since !== since) cache?.set(...entry, last);
    return last.mark;
  }
  const state = readFolderState(from, skip);
  const mark = sha256(JSON.stringify(state.marks));
  cache?.set(...entry, { state, mark });
  return mark;
}

/** The paths that `checkout.copy` names. It refuses whatever would bring uncommitted source along. */
async function resolveCopySetting(
  { repository, snapshot, settings, progress }: WorkspaceRequest,
  sources: Sources,
): Promise<string[]> {
  const { root } = repository;
  const named = (settings.checkout?.copy ?? []).flatMap((entry) => {
    const found = expand(root, entry);
    if (found.length === 0) progress(`checkout.copy: ${entry} does not exist, so it is not copied.`);
    return found;
  });
  if (named.length === 0) return [];
  const tracked = named.find((file) => sources.files.has(file));
  if (tracked && !snapshot.isUncommitted) throw refusal(tracked, "is tracked, and the checkout has it as committed");

  const untrackedIn = (file: string): string[] => {
    if (sources.files.has(file) || path.basename(file) === ".git") return [];
    if (!sources.folders.has(file)) return fs.existsSync(path.join(root, file)) ? [file] : [];
    return listFolder(path.join(root, file)).flatMap(({ name }) => untrackedIn(`${file}/${name}`));
  };
  const paths = unique(named.flatMap(untrackedIn));
  const topmost = paths.filter((file) => !paths.some((other) => other !== file && isAtOrUnder(other, file)));
  await assertIgnored(repository, topmost);
  return topmost;
}

/** The existing paths that an entry names; `*` matches within one segment. */
function expand(root: string, entry: string): string[] {
  const relative = path.relative(root, path.resolve(root, entry));
  const segments = relative.split("/");
  if (relative === "" || segments[0] === ".." || segments.includes(".git")) {
    throw refusal(entry, "is not a path inside the working tree");
  }
  let found = [""];
  for (const segment of segments) {
    const matches = globMatcher([segment]);
    found = found.flatMap((folder) => {
      const all = segment.includes("*") ? listFolder(path.join(root, folder)).map(({ name }) => name) : undefined;
      return (all?.filter(matches) ?? [segment]).map((name) => path.join(folder, name));
    });
  }
  return found.filter((file) => fs.existsSync(path.join(root, file)));
}

async function assertIgnored({ root, git }: Repository, paths: string[]): Promise<void> {
  const copies = paths.map((file) => ({ path: file, from: realPath(path.join(root, file)) }));
  const above = copies.find(({ from }) => isInside(from, root));
  if (above) throw refusal(above.path, "is a link to the working tree");
  const inside = copies.filter(({ from }) => isInside(root, from));
  if (inside.length === 0) return;
  const list = ["--literal-pathspecs", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--"];
  const [source] = await git.records([...list, ...inside.map(({ from }) => from)]);
  if (source === undefined) return;
  const copy = inside.find(({ from }) => isInside(from, path.join(root, source)));
  const what = copy?.path === source ? "is not ignored" : `brings ${source}, which is not ignored`;
  throw refusal(
    copy?.path ?? source,
    `${what}, so uncommitted work could decide the verdict`,
    "Add it to .gitignore, or remove it from checkout.copy in verdict.yaml.",
  );
}

/** Copies into the checkout. What leads back into the working tree is re-pointed at the checkout, or refused. */
export function makeCopies(copies: readonly Copy[], repository: Repository, sources: Sources, checkout: string): void {
  const repointer = new Repointer(repository, checkout);
  const identity = (stats: fs.Stats | undefined): string => `${stats?.dev} ${stats?.ino}`;
  const sourceFiles = once(
    () => new Map([...sources.files.keys()].map((file) => [identity(lstat(path.join(repository.root, file))), file])),
  );
  const install = "Remove it from checkout.copy in verdict.yaml, and install with checkout.setup.";

  for (const copy of copies) {
    const top = path.join(checkout, copy.path);
    fs.mkdirSync(path.dirname(top), { recursive: true });
    if (!isInside(checkout, realPath(path.dirname(top)))) throw refusal(copy.path, "lies behind a committed link");
    walk(copy.from, (inner, stats) => {
      const [from, to, name] = [copy.from + inner, top + inner, copy.path + inner];
      if (isToolCache(name)) return false;
      if (stats.isDirectory()) fs.mkdirSync(to);
      else if (stats.isSymbolicLink()) fs.symlinkSync(linkTarget(from, to, checkout, repointer), to);
      else if (stats.isFile()) {
        const twin = stats.nlink > 1 && sourceFiles().get(identity(stats));
        if (twin) throw refusal(copy.path, `holds ${name}, a hard link to the working tree's ${twin}`, install);
        if (namesLocalInstall(from, (folder) => repointer.path(folder) !== undefined)) {
          throw refusal(
            copy.path,
            `holds the project's own code as it once was in the working tree (see ${name})`,
            install,
          );
        }
        copyFile(from, to, LONG_AGO);
        if (stats.size <= LARGEST_SCRIPT) repointFile(to, `/${name}`, repointer);
      }
      return true;
    });
  }
}

function linkTarget(from: string, to: string, checkout: string, repointer: Repointer): string {
  const target = fs.readlinkSync(from);
  if (!path.isAbsolute(target) && isInside(checkout, path.resolve(path.dirname(to), target))) return target;
  const absolute = path.resolve(path.dirname(from), target);
  return repointer.path(absolute) ?? absolute;
}

function repointFile(file: string, name: string, repointer: Repointer): void {
  if (!isEnvFile(name) && !HOLDS_PATHS.test(name)) return;
  const text = fs.readFileSync(file, "utf8");
  if (/[\0\ufffd]/.test(text)) return;
  const repointed = isEnvFile(name)
    ? text.replace(/^(export )?(NODE_|PYTHON)?PATH ?=.*/gm, (line) => repointer.text(line))
    : repointer.text(text);
  if (repointed === text) return;
  const { mode } = fs.statSync(file);
  fs.rmSync(file);
  fs.writeFileSync(file, repointed, { mode });
}

function refusal(entry: string, fault: string, hint = "Remove it from checkout.copy in verdict.yaml."): Refusal {
  return new Refusal("BAD_COPY", `checkout.copy: ${entry} ${fault}. ${hint}`);
}
