import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { once, remember, unique } from "../../base/collections.ts";
import { Refusal } from "../../base/errors.ts";
import { ifPresent } from "../../base/files.ts";
import { type ListingRules, SUBMODULE } from "./listing.ts";
import { fetchMissingFiles } from "./partial-clone.ts";
import { Repository } from "./repository.ts";
import { Snapshot } from "./snapshot.ts";
import { pruneTrees, SnapshotStore } from "./snapshot-store.ts";
import { assertSnapshotFits, listUncommitted } from "./uncommitted.ts";

const LIST_IGNORED = ["--literal-pathspecs", "ls-files", "-z", "--others", "--ignored", "--exclude-standard"];
// A fixed identity and time give the same content the same snapshot commit.
const SNAPSHOT_IDENTITY = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "verdict"],
    [`GIT_${role}_EMAIL`, "verdict@localhost"],
    [`GIT_${role}_DATE`, "2000-01-01T00:00:00Z"],
  ]),
);
// The user's settings must not run programs for our temporary index, write into their git folder, or merge two names.
const PRIVATE_INDEX = [
  "core.splitIndex=false",
  "core.hooksPath=/dev/null",
  "core.safecrlf=false",
  "core.sparseCheckout=false",
  "core.ignoreCase=false",
].flatMap((setting) => ["-c", setting]);

/**
 * Makes the snapshots of one command or one daemon pass. Each is taken once, so all of its subjects see the same content.
 * Snapshots go into an object store of ours: the user's index and objects are never changed.
 */
export class Snapshots {
  readonly #repository: Repository;
  readonly #isSource: (path: string) => boolean;
  readonly #listing: ListingRules | undefined;
  #store: SnapshotStore | undefined;
  readonly #commits = new Map<string, Snapshot>();
  readonly #snapshots = new Map<string, Promise<Snapshot>>();
  readonly #blobs = new Map<string, Buffer | undefined>();
  readonly #headCommit = once(() => this.#repository.head());

  constructor(repository: Repository, isSource: (path: string) => boolean, listing?: ListingRules) {
    this.#listing = listing;
    this.#repository = repository;
    this.#isSource = isSource;
  }

  async head(): Promise<Snapshot> {
    const head = await this.#headCommit();
    if (head) return this.commit(head);
    throw new Refusal("NO_COMMITS", 'This repository has no commits yet. Commit your work with "git commit" first.');
  }

  /** A commit of the repository, by its full id. */
  commit(commit: string): Snapshot {
    const options = {
      git: this.#repository.git,
      commit,
      revision: commit,
      isSource: this.#isSource,
      listing: this.#listing,
      blobs: this.#blobs,
      fetchMissing: (ids?: readonly string[]) => fetchMissingFiles(this.#repository, commit, ids),
    };
    return remember(this.#commits, commit, () => new Snapshot(options));
  }

  /** The working tree's source, with the `include` paths even if they are ignored. It is HEAD if nothing differs. */
  workingTree(include: readonly string[] = []): Promise<Snapshot> {
    return remember(this.#snapshots, include.join("\0"), async () => {
      const { git, root } = this.#repository;

      const [head, { paths, untracked, removed }, included] = await Promise.all([
        this.#headCommit(),
        listUncommitted(git),
        include.length > 0 ? git.records([...LIST_IGNORED, "--", ...include]) : ([] as string[]),
      ]);
      assertSnapshotFits(root, untracked.filter(this.#isSource));
      const changed = unique([...paths, ...included]).filter((file) => !file.endsWith("/") && this.#isSource(file));
      const gone = new Set(removed.filter((file) => !included.includes(file)));
      return this.overlay(head ? this.commit(head) : undefined, root, changed, gone);
    });
  }

  /** What `git commit` would record now. */
  async staged(): Promise<Snapshot> {
    const head = await this.head();
    const entries = await this.#repository.git.bytes(["ls-files", "--stage", "-z"]);
    if (/(^|\0)\d+ \w+ [123]\t/.test(entries.toString())) {
      throw new Refusal("CONFLICTS", "The index has unresolved conflicts. Resolve them, then verify again.");
    }
    const unstaged = await this.#repository.git.records(["diff-files", "-z", "--name-only", "--diff-filter=A"]);
    return this.#snapshot(head, async (index) => {
      await index(["update-index", "-z", "--index-info"], entries);
      // `git add -N` leaves an entry that a commit would not record.
      await index(["update-index", "-z", "--force-remove", "--stdin"], terminated(unstaged));
    });
  }

  /** `base` with these paths as they are in `folder`; one that is absent there, or is in `gone`, is removed. */
  async overlay(
    base: Snapshot | undefined,
    folder: string,
    paths: readonly string[],
    gone?: ReadonlySet<string>,
  ): Promise<Snapshot> {
    if (base && paths.length === 0) return base;
    return this.#snapshot(base, async (index) => {
      const isFile = (file: string): boolean => {
        const stats = ifPresent(() => fs.lstatSync(path.join(folder, file)));
        return stats !== undefined && (!stats.isDirectory() || fs.existsSync(path.join(folder, file, ".git")));
      };
      const present = new Set(paths.filter((file) => !gone?.has(file) && isFile(file)));
      const absent = paths.filter((file) => !present.has(file));
      if (base) await index(["read-tree", base.commit]);
      if (absent.length > 0) await index(["update-index", "-z", "--force-remove", "--stdin"], terminated(absent));
      const add = ["update-index", "-z", "--add", "--remove", "--replace", "--stdin"];
      await index(["-C", folder, `--work-tree=${folder}`, ...add], terminated([...present]));
      for (const file of present) {
        const edited = await this.#snapshotSubmodule(path.join(folder, file));
        if (edited) await index(["update-index", "--cacheinfo", `${SUBMODULE},${edited},${file}`]);
      }
    });
  }

  prune(): void {
    pruneTrees(this.#repository);
  }

  #openStore(): SnapshotStore {
    this.#store ??= new SnapshotStore(this.#repository);
    return this.#store;
  }

  /** A commit with a submodule's uncommitted edits, since git itself records only its HEAD. Undefined with none. */
  async #snapshotSubmodule(folder: string): Promise<string | undefined> {
    if (!fs.lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) return undefined;
    const repository = await Repository.open(folder);
    const snapshots = new Snapshots(repository, () => true);
    snapshots.#store = new SnapshotStore(repository, this.#openStore().contents);
    const snapshot = await snapshots.workingTree();
    return snapshot.isUncommitted ? snapshot.commit : undefined;
  }

  async #snapshot(
    base: Snapshot | undefined,
    fill: (index: (args: string[], input?: string | Buffer) => Promise<string>) => Promise<void>,
  ): Promise<Snapshot> {
    const { git, contents, trees } = this.#openStore();
    const env = { GIT_INDEX_FILE: path.join(contents, `index-${randomBytes(6).toString("hex")}`) };
    const index = (args: string[], input?: string | Buffer): Promise<string> =>
      git.text([...PRIVATE_INDEX, ...args], { env, input });
    try {
      await fill(index);
      const intoTrees = { ...env, ...SNAPSHOT_IDENTITY, GIT_OBJECT_DIRECTORY: trees };
      // Without --missing-ok, a partial clone would fetch every file that it lacks.
      const [tree, baseTree] = await Promise.all([
        git.text([...PRIVATE_INDEX, "write-tree", "--missing-ok"], { env: intoTrees }),
        base && git.text(["rev-parse", `${base.commit}^{tree}`]),
      ]);
      if (base && tree === baseTree) return base;
      const create = ["commit-tree", "--no-gpg-sign", "-m", "Uncommitted work", ...(base ? ["-p", base.commit] : [])];
      const commit = await git.text([...create, tree], { env: intoTrees });
      const revision = base?.revision ?? commit;
      return new Snapshot({
        git,
        commit,
        revision,
        isSource: this.#isSource,
        listing: this.#listing,
        blobs: this.#blobs,
        objectFolders: unique([contents, trees]),
        fetchMissing: base?.fetchMissing,
      });
    } finally {
      fs.rmSync(env.GIT_INDEX_FILE, { force: true });
    }
  }
}

function terminated(paths: readonly string[]): string {
  return paths.map((file) => `${file}\0`).join("");
}
