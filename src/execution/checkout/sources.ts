import fs from "node:fs";
import path from "node:path";
import { Refusal } from "../../base/errors.ts";
import { alternatesEnvironment, Git } from "../../repo/git/git.ts";
import { SUBMODULE } from "../../repo/git/listing.ts";
import type { Repository } from "../../repo/git/repository.ts";
import { Snapshot, type TreeEntry } from "../../repo/git/snapshot.ts";
import { treesFolder } from "../../repo/git/snapshot-store.ts";
import { foldersAbove } from "./folders.ts";
import { type GitFolder, sparsePatterns } from "./git-folder.ts";

/** One repository within a checkout: the snapshot itself, or a submodule. */
export interface Part extends GitFolder {
  /** Its folder, from the checkout's root, with a final slash; empty for the snapshot. */
  prefix: string;
}

/** All that a checkout of a snapshot holds, by path from its root. */
export interface Sources {
  /** Parents come before their submodules. */
  parts: Part[];
  files: Map<string, TreeEntry>;
  /** The folders of those files, and of submodules. */
  folders: Set<string>;
  /** Submodules that the user has not initialised. They stay empty, as in the working tree. */
  absent: string[];
}

/** Lists the snapshot and, from the user's own clones of them, its submodules. Nothing is fetched. */
export async function readSources(repository: Repository, snapshot: Snapshot): Promise<Sources> {
  const parts: Part[] = [];
  const files = new Map<string, TreeEntry>();
  const absent: string[] = [];
  const submodules: string[] = [];

  const add = async (prefix: string, partSnapshot: Snapshot, gitFolders: string[], origin: string): Promise<void> => {
    const listing =
      prefix === "" ? await partSnapshot.withoutLedger() : { files: await partSnapshot.files(), ledgerFolders: [] };
    const { commit, objectFolders } = partSnapshot;
    parts.push({ prefix, origin, commit, objectFolders, sparse: sparsePatterns(listing) });
    for (const [inner, entry] of listing.files) {
      const file = prefix + inner;
      if (entry.mode !== SUBMODULE) files.set(file, entry);
      else {
        submodules.push(`${file}/`);
        const stores = await candidateStores(partSnapshot, inner, gitFolders, path.join(repository.root, file));
        if (stores.length === 0) absent.push(file);
        else {
          const { store, snapshot: nested } = await snapshotIn(
            stores,
            entry.id,
            file,
            repository.root,
            snapshot.objectFolders,
          );
          await add(`${file}/`, nested, [store], store);
        }
      }
    }
  };
  await snapshot.fetchMissing();
  await add("", snapshot, [repository.gitDir, repository.commonDir], repository.commonDir);
  return { parts, files, absent, folders: foldersAbove([...files.keys(), ...submodules]) };
}

/** The git folders that may hold a submodule's commits: its clone in the working tree, and those git keeps by name. */
async function candidateStores(
  parent: Snapshot,
  inner: string,
  gitFolders: string[],
  clone: string,
): Promise<string[]> {
  const locate = ["--git-dir", path.join(clone, ".git"), "rev-parse", "--path-format=absolute", "--git-common-dir"];
  const list = ["config", "-z", "--blob", `${parent.commit}:.gitmodules`, "--get-regexp", "^submodule\\..*\\.path$"];
  const [inTree, declared = ""] = await Promise.all([new Git("/").attempt(locate), parent.git.attempt(list)]);
  const record = declared.split("\0").find((each) => each.endsWith(`.path\n${inner}`));
  const name = record?.slice("submodule.".length, -`.path\n${inner}`.length) ?? inner;
  const byName = name.split("/").includes("..") ? [] : gitFolders.map((folder) => path.join(folder, "modules", name));
  return [...(inTree ? [inTree] : []), ...byName].filter((store) => fs.existsSync(path.join(store, "objects")));
}

async function snapshotIn(
  stores: string[],
  commit: string,
  file: string,
  root: string,
  snapshotFolders: readonly string[],
): Promise<{ store: string; snapshot: Snapshot }> {
  for (const store of stores) {
    const objectFolders = [...snapshotFolders, treesFolder(store)].filter((folder) => fs.existsSync(folder));
    const git = new Git(root, {
      GIT_DIR: store,
      // A store's own core.worktree may name a folder that is gone.
      GIT_WORK_TREE: root,
      GIT_NO_LAZY_FETCH: "1",
      ...alternatesEnvironment(objectFolders),
    });
    if (!(await git.resolveCommit(commit))) continue;
    return { store, snapshot: new Snapshot({ git, commit, revision: commit, isSource: () => true, objectFolders }) };
  }
  throw new Refusal(
    "SUBMODULE_MISSING",
    `The submodule ${file} does not have commit ${commit.slice(0, 12)}. Run "git submodule update --init --recursive", then verify again.`,
  );
}
