import path from "node:path";
import type { Cache } from "../../base/cache.ts";
import { memoize, once, remember } from "../../base/collections.ts";
import { Refusal } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { assertSize, decodeFile } from "../../base/text.ts";
import { BUILD } from "../../generated/build.ts";
import { isLedgerFile } from "../../ledger/paths.ts";
import type { Git } from "./git.ts";
import {
  DIFF_TREES,
  digestFiles,
  type Listing,
  type ListingRules,
  listTree,
  listWithoutRecords,
  type PartListing,
  SUBMODULE,
  SYMLINK,
} from "./listing.ts";

export type { TreeEntry } from "./listing.ts";

export interface ChangedFile {
  path: string;
  change: "added" | "modified" | "deleted";
}

export interface SnapshotOptions {
  git: Git;
  commit: string;
  revision: string;
  isSource: (path: string) => boolean;
  objectFolders?: readonly string[];
  listing?: ListingRules;
  /** The contents of files by id. Snapshots that share this read a file that they have in common once. */
  blobs?: Map<string, Buffer | undefined>;
  fetchMissing?: Snapshot["fetchMissing"];
}

const MOST_LINKS = 8;
/** Snapshots share the bytes of the files that they have in common, and so their texts too. */
const decodedTexts = new WeakMap<Buffer, string>();

/** Views and bookkeeping are listed apart, so that the project's own files are held in memory only once. */
const onlyViews = memoize(
  (rules: ListingRules): ListingRules => ({
    ...rules,
    isLeftOut: (file) => isLedgerFile(file) || !rules.isLeftOut(file),
    name: "views-listing",
  }),
);

/** The exact content that a run is about: a commit, or uncommitted work kept as a private commit. */
export class Snapshot {
  /** Reads this snapshot's objects, those of uncommitted work included. Never use it to change the user's repository. */
  readonly git: Git;
  /** The commit to read and check out. */
  readonly commit: string;
  /** The commit that the user knows: `commit`, or the one that the uncommitted work is on. */
  readonly revision: string;
  /** Object stores that `git` reads besides the repository's own. A checkout needs them too. */
  readonly objectFolders: readonly string[];
  readonly isSource: (path: string) => boolean;
  /** In a partial clone, fetches the files that are missing: all of them, or those with these ids. */
  readonly fetchMissing: (ids?: readonly string[]) => Promise<void>;
  readonly #listing: ListingRules | undefined;
  readonly #blobs: Map<string, Buffer | undefined>;
  readonly #changes = new Map<string | undefined, Promise<ChangedFile[]>>();
  readonly #diffs = new Map<string, Promise<string | undefined>>();

  constructor(options: SnapshotOptions) {
    this.git = options.git;
    this.commit = options.commit;
    this.revision = options.revision;
    this.objectFolders = options.objectFolders ?? [];
    this.isSource = options.isSource;
    this.#listing = options.listing;
    this.#blobs = options.blobs ?? new Map();
    this.fetchMissing = options.fetchMissing ?? (async () => {});
  }

  /** For values that are worked out from a file's content. */
  get cache(): Cache | undefined {
    return this.#listing?.cache;
  }

  /** Changes whenever `projectFiles` may leave out other paths. */
  get listingKey(): string {
    return this.#listing?.key ?? BUILD;
  }

  get isUncommitted(): boolean {
    return this.commit !== this.revision;
  }

  readonly shortRevision: () => Promise<string> = once(() => this.git.text(["rev-parse", "--short", this.revision]));

  /** Every file, by its path from the root. */
  readonly files: () => Promise<Listing> = once(() => listTree(this.git, this.commit));

  /** Every file but receipts, evidence, views and bookkeeping. Its cost does not grow with the ledger. */
  readonly projectFiles: () => Promise<Listing> = once(async () =>
    this.#listing ? (await this.#listWithout(this.#listing)).files : this.files(),
  );

  /** Every file but receipts and evidence: what a checkout holds. */
  readonly withoutLedger: () => Promise<PartListing> = once(async () => {
    const rules = this.#listing;
    if (!rules) return this.#listWithout({ isLeftOut: isLedgerFile, name: "", key: "" });
    const [project, { files, ledgerFolders }] = await Promise.all([
      this.projectFiles(),
      this.#listWithout(onlyViews(rules)),
    ]);
    return { files: files.size === 0 ? project : new Map([...project, ...files]), ledgerFolders };
  });

  /** The files below one folder, records included. */
  filesIn(folder: string): Promise<Listing> {
    return listTree(this.git, this.commit, folder);
  }

  /** Names the source by its content, so that a rebase, a squash or a commit of receipts leaves it the same. */
  readonly sourceDigest: () => Promise<string> = once(
    async () => `sha256:${digestFiles(await this.projectFiles(), this.isSource)}`,
  );

  /** A text file, decoded and within the size limit; undefined when the snapshot has no such file. */
  async read(file: string, limit: number = LIMITS.documentBytes): Promise<string | undefined> {
    const bytes = await this.readBytes(file, limit);
    return bytes && remember(decodedTexts, bytes, () => decodeFile(file, bytes));
  }

  /** A file's bytes. A symlink is followed, but only within the snapshot. */
  async readBytes(file: string, limit: number = LIMITS.documentBytes): Promise<Buffer | undefined> {
    let target = file;
    for (let links = 0; links < MOST_LINKS; links++) {
      const entry = (await this.#listingWith([target])).get(target);
      if (!entry || entry.mode === SUBMODULE) return undefined;
      await this.preload([target], limit);
      const bytes = this.#blobs.get(entry.id);
      assertSize(file, bytes?.length ?? Number(await this.git.text(["cat-file", "-s", entry.id])), limit);
      if (entry.mode !== SYMLINK || !bytes) return bytes;
      target = path.posix.join(path.posix.dirname(target), bytes.toString());
      if (bytes[0] === 0x2f || target.startsWith("../")) break;
    }
    throw new Refusal("OUTSIDE_REPOSITORY", `${file} is a link that leads outside the repository. Use a real file.`);
  }

  /** Fetches many files at once for `read`, which otherwise starts git for each. Oversized ones are never loaded. */
  async preload(paths: readonly string[], limit: number = LIMITS.documentBytes): Promise<void> {
    const files = await this.#listingWith(paths);
    const ids = paths.flatMap((file) => files.get(file)?.id ?? []).filter((id) => !this.#blobs.get(id));
    if (ids.length > 1) await this.fetchMissing(ids);
    const contents = await this.git.objects(ids, limit);
    for (const [index, id] of ids.entries()) this.#blobs.set(id, contents[index]);
  }

  /** The source files that differ from a commit; with no base, all of them. A rename is a deletion and an addition. */
  changesSince(base: string | undefined): Promise<readonly ChangedFile[]> {
    return remember(this.#changes, base, () => this.#listChanges(base));
  }

  async #listChanges(base: string | undefined): Promise<ChangedFile[]> {
    const from = base ?? (await this.git.text(["hash-object", "-t", "tree", "--stdin"], { input: "" }));
    // Where the commit is missing, git is asked again for its own error.
    const records = ((await this.#diffFrom(from)) ?? (await this.git.text([...DIFF_TREES, from, this.commit]))).split(
      "\0",
    );
    const changes: ChangedFile[] = [];
    for (let index = 1; index < records.length; index += 2) {
      const [status, file = ""] = [records[index - 1]?.at(-1), records[index]];
      const change = status === "A" ? "added" : status === "D" ? "deleted" : "modified";
      if (this.isSource(file)) changes.push({ path: file, change });
    }
    return changes;
  }

  /** Every path that differs from another commit, source or not. Undefined when that commit no longer exists. */
  async pathsChangedSince(other: string): Promise<string[] | undefined> {
    if (other === this.commit) return [];
    return (await this.#diffFrom(other))?.split("\0").filter((_, index) => index % 2 === 1);
  }

  readonly #diffFrom = (other: string): Promise<string | undefined> =>
    remember(this.#diffs, other, () => this.git.attempt([...DIFF_TREES, other, this.commit]));

  #listWithout(rules: ListingRules): Promise<PartListing> {
    const { git, commit, revision } = this;
    return listWithoutRecords({ git, commit, revision, diffFrom: this.#diffFrom }, rules);
  }

  #listingWith(paths: readonly string[]): Promise<Listing> {
    return paths.some((file) => this.#listing?.isLeftOut(file)) ? this.files() : this.projectFiles();
  }
}
