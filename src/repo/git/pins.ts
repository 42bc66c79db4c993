import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { once, remember, unique } from "../../base/collections.ts";
import { Refusal } from "../../base/errors.ts";
import { ifPresent, listFolder } from "../../base/files.ts";
import { Git } from "./git.ts";
import { type ListingRules, SUBMODULE } from "./listing.ts";
import { Pin } from "./pin.ts";
import { Repository } from "./repository.ts";

// A fixed identity and time give the same content the same snapshot commit.
const SNAPSHOT_IDENTITY = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "verdict"],
    [`GIT_${role}_EMAIL`, "verdict@localhost"],
    [`GIT_${role}_DATE`, "2000-01-01T00:00:00Z"],
  ]),
);
// These would run the user's programs or write into the user's git folder for our temporary index.
const PRIVATE_INDEX = ["core.splitIndex=false", "core.hooksPath=/dev/null", "core.safecrlf=false"].flatMap(
  (setting) => ["-c", setting],
);
const KEEP_SNAPSHOTS_MS = 14 * 24 * 3_600_000;

/**
 * Makes the pins of one command or one daemon pass. Each is taken once, so all of its subjects see the same content.
 * Snapshots go into an object store of ours: the user's index and objects are never changed.
 */
export class Pins {
  readonly #repository: Repository;
  readonly #isSource: (path: string) => boolean;
  readonly #listing: ListingRules | undefined;
  readonly #store: string;
  readonly #commits = new Map<string, Pin>();
  readonly #snapshots = new Map<string, Promise<Pin>>();
  readonly #headCommit = once(() => this.#repository.head());

  constructor(repository: Repository, isSource: (path: string) => boolean, listing?: ListingRules) {
    this.#listing = listing;
    this.#repository = repository;
    this.#isSource = isSource;
    this.#store = snapshotStore(repository.gitDir);
  }

  async head(): Promise<Pin> {
    const head = await this.#headCommit();
    if (head) return this.commit(head);
    throw new Refusal("NO_COMMITS", 'This repository has no commits yet. Commit your work with "git commit" first.');
  }

  /** A commit of the repository, by its full id. */
  commit(commit: string): Pin {
    const options = {
      git: this.#repository.git,
      commit,
      revision: commit,
      isSource: this.#isSource,
      listing: this.#listing,
    };
    return remember(this.#commits, commit, () => new Pin(options));
  }

  /** The working tree's source, with the `include` paths even if they are ignored. It is HEAD if nothing differs. */
  workingTree(include: readonly string[] = []): Promise<Pin> {
    return remember(this.#snapshots, include.join("\0"), async () => {
      const [head, changed] = await Promise.all([this.#headCommit(), this.#changedPaths(include)]);
      return this.overlay(head ? this.commit(head) : undefined, this.#repository.root, changed);
    });
  }

  /** What `git commit` would record now. */
  async staged(): Promise<Pin> {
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

  /** `base` with these paths as they are in `folder`; one that is absent there is removed. */
  async overlay(base: Pin | undefined, folder: string, paths: readonly string[]): Promise<Pin> {
    if (base && paths.length === 0) return base;
    return this.#snapshot(base, async (index) => {
      const isFile = (file: string): boolean => {
        const stats = ifPresent(() => fs.lstatSync(path.join(folder, file)));
        return stats !== undefined && (!stats.isDirectory() || fs.existsSync(path.join(folder, file, ".git")));
      };
      const present = new Set(paths.filter(isFile));
      const absent = paths.filter((file) => !present.has(file));
      if (base) await index(["read-tree", base.commit]);
      if (absent.length > 0) await index(["update-index", "-z", "--force-remove", "--stdin"], terminated(absent));
      const add = ["update-index", "-z", "--add", "--remove", "--replace", "--stdin"];
      await index(["-C", folder, `--work-tree=${folder}`, ...add], terminated([...present]));
      for (const file of present) {
        const edited = await snapshotSubmodule(path.join(folder, file));
        if (edited) await index(["update-index", "--cacheinfo", `${SUBMODULE},${edited},${file}`]);
      }
    });
  }

  /** Reads the repository and its snapshots. */
  readonly snapshotGit: () => Git = once(() => {
    fs.mkdirSync(this.#store, { recursive: true });
    return new Git(this.#repository.root, {
      GIT_DIR: this.#repository.gitDir,
      GIT_WORK_TREE: this.#repository.root,
      GIT_OBJECT_DIRECTORY: this.#store,
      GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(path.join(this.#repository.commonDir, "objects")),
    });
  });

  /** Drops snapshot objects that have not been used for two weeks. git renews an object's time on each use. */
  prune(): void {
    const marker = path.join(this.#store, "pruned");
    const isOld = (file: string): boolean =>
      Date.now() - (ifPresent(() => fs.statSync(file).mtimeMs) ?? 0) > KEEP_SNAPSHOTS_MS;
    if (!fs.existsSync(this.#store) || !isOld(marker)) return;
    for (const entry of listFolder(this.#store)) {
      const at = path.join(this.#store, entry.name);
      const files = entry.isDirectory() ? listFolder(at).map(({ name }) => path.join(at, name)) : [at];
      for (const file of files.filter(isOld)) fs.rmSync(file, { force: true, recursive: true });
    }
    fs.writeFileSync(marker, "");
  }

  async #changedPaths(include: readonly string[]): Promise<string[]> {
    const { git, root } = this.#repository;
    const ignored = ["--literal-pathspecs", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--"];
    const [dirty, flagged, included] = await Promise.all([
      this.#repository.dirtyPaths(),
      git.records(["ls-files", "-z", "-v"]),
      include.length > 0 ? git.records([...ignored, ...include]) : [],
    ]);
    // `git status` does not look at assume-unchanged or skip-worktree files. Absent ones belong to a sparse checkout.
    const unwatched = flagged
      .filter(
        (record) => /^[a-z]/.test(record) || (record[0] === "S" && fs.existsSync(path.join(root, record.slice(2)))),
      )
      .map((record) => record.slice(2));
    // A path that ends in a slash is another repository.
    return unique([...dirty, ...unwatched, ...included]).filter((file) => !file.endsWith("/") && this.#isSource(file));
  }

  async #snapshot(
    base: Pin | undefined,
    fill: (index: (args: string[], input?: string | Buffer) => Promise<string>) => Promise<void>,
  ): Promise<Pin> {
    const git = this.snapshotGit();
    const env = { GIT_INDEX_FILE: path.join(this.#store, `index-${randomBytes(6).toString("hex")}`) };
    const index = (args: string[], input?: string | Buffer): Promise<string> =>
      git.text([...PRIVATE_INDEX, ...args], { env, input });
    try {
      await fill(index);
      const tree = await index(["write-tree"]);
      if (base && tree === (await git.text(["rev-parse", `${base.commit}^{tree}`]))) return base;
      const create = ["commit-tree", "--no-gpg-sign", "-m", "Uncommitted work", ...(base ? ["-p", base.commit] : [])];
      const commit = await git.text([...create, tree], { env: SNAPSHOT_IDENTITY });
      const revision = base?.revision ?? commit;
      return new Pin({
        git,
        commit,
        revision,
        isSource: this.#isSource,
        listing: this.#listing,
        objectFolders: [this.#store],
      });
    } finally {
      fs.rmSync(env.GIT_INDEX_FILE, { force: true });
    }
  }
}

/** A commit with a submodule's uncommitted edits; git itself would record only its HEAD. Undefined if there are none. */
async function snapshotSubmodule(folder: string): Promise<string | undefined> {
  const isClone = fs.lstatSync(folder, { throwIfNoEntry: false })?.isDirectory();
  if (!isClone) return undefined;
  const pin = await new Pins(await Repository.open(folder), () => true).workingTree();
  return pin.isSnapshot ? pin.commit : undefined;
}

/** The object store for the snapshots of the repository with this git folder. */
export function snapshotStore(gitDir: string): string {
  return path.join(gitDir, "verdict/objects");
}

function terminated(paths: readonly string[]): string {
  return paths.map((file) => `${file}\0`).join("");
}
