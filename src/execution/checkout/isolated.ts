import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { Cache } from "../../base/cache.ts";
import { unique } from "../../base/collections.ts";
import { bestEffort } from "../../base/errors.ts";
import { resolveInside } from "../../base/files.ts";
import type { Shell } from "../../base/process.ts";
import { Git, GitError } from "../../repo/git/git.ts";
import { digestFiles } from "../../repo/git/listing.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import type { Workspace } from "../../repo/git/workspace.ts";
import { isToolCache } from "../../toolchains/known.ts";
import { planCopies } from "./copy.ts";
import { foldersAbove, isAtOrUnder } from "./folders.ts";
import { isNamedAsSettings, maskFiles, placeLocalSettings, readLocalSettings } from "./local-settings.ts";
import { type Job, listEnvCopies, type Preparation, prepare, rebuild } from "./prepare.ts";
import { isUnchanged } from "./products.ts";
import { installPythonHook } from "./repoint.ts";
import type { WorkspaceRequest } from "./request.ts";
import { learnFile } from "./secrets.ts";
import { emptySlot, type Slot, STATE, takeSlot } from "./slots.ts";
import { readSources, type Sources } from "./sources.ts";
import { Tree } from "./tree.ts";

/** Present only while the checkout is whole: it is removed before each change and written after it. */
interface State {
  /** The folder in the slot. Each rebuild takes a new one, out of reach of processes that a crash left running. */
  home: string;
  preparation: Preparation;
}

const STATE_FORMAT = 7;

export async function openIsolated(request: WorkspaceRequest): Promise<Workspace> {
  const { repository, snapshot, settings, progress } = request;
  const sources = await readSources(repository, snapshot);
  for (const line of describeAbsent(sources)) progress(line);
  const copies = await planCopies(request, sources);
  const localSettings = await readLocalSettings(repository.root, sources);
  for (const copy of copies) learnFile(request.redactor, repository.root, copy.path);
  // A command that is not traced may print any value of these, and nothing would show that it had read them.
  for (const { path: file } of localSettings)
    learnFile(request.redactor, repository.root, file, isNamedAsSettings(file));
  const slot = await takeSlot(repository, settings.checkout?.keep);
  try {
    return await openIn(slot, sources, { request, copies, localSettings });
  } catch (error) {
    await slot.release();
    throw error;
  }
}

function describeAbsent({ absent }: Sources): string[] {
  return absent.map(
    (file) => `The submodule ${file} is not initialised, so it is empty. "git submodule update --init" fetches it.`,
  );
}

async function openIn(slot: Slot, sources: Sources, plan: Omit<Job, "tree">): Promise<Workspace> {
  // git does not write an unchanged file again when the attributes that shape it change.
  const attributes = digestFiles(sources.files, (file) => file.endsWith(".gitattributes"));
  const key = `${STATE_FORMAT} ${slot.folder} ${attributes}`;
  const store = new Cache(slot.folder, true);
  const open = async (home: string, last?: Preparation): Promise<Workspace> => {
    const job = { ...plan, tree: new Tree(path.join(slot.folder, home), sources) };
    job.request.redactor.addFolder(job.tree.folder, ".");
    installPythonHook(job.tree.folder, sources.files.keys());
    const restore = async (from: Preparation | undefined): Promise<Preparation> => {
      store.delete(STATE);
      const preparation = await prepare(job, from);
      store.set(STATE, key, { home, preparation } satisfies State);
      return preparation;
    };
    return new IsolatedWorkspace(job, slot, restore, await restore(last));
  };

  const state = store.get<State>(STATE, key);
  try {
    if (state) return await open(state.home, state.preparation);
  } catch (error) {
    // A cache cleaner, or a check that ran as another user, may have damaged the warm checkout.
    if (!(error instanceof GitError || (error as NodeJS.ErrnoException).syscall)) throw error;
  }
  emptySlot(slot.folder);
  return open(randomBytes(4).toString("hex"));
}

class IsolatedWorkspace implements Workspace {
  readonly inPlace = false;
  readonly folder: string;
  readonly snapshot: Snapshot;
  readonly git: Git;
  readonly warnings: readonly string[];
  readonly #job: Job;
  readonly #tree: Tree;
  readonly #slot: Slot;
  readonly #restore: (from: Preparation | undefined) => Promise<Preparation>;
  #preparation: Preparation | undefined;
  #removeSettings: () => void;
  #touched = false;
  #resetting: Promise<void> | undefined;
  #masked: { users: number; restore: () => void } | undefined;

  constructor(
    job: Job,
    slot: Slot,
    restore: (from: Preparation | undefined) => Promise<Preparation>,
    preparation: Preparation,
  ) {
    const { request, tree } = job;
    this.#job = job;
    this.warnings = describeAbsent(tree.sources);
    this.folder = tree.folder;
    this.snapshot = request.snapshot;
    this.git = new Git(tree.folder, { GIT_CEILING_DIRECTORIES: path.dirname(tree.folder) });
    this.#tree = tree;
    this.#slot = slot;
    this.#restore = restore;
    this.#preparation = preparation;
    this.#removeSettings = placeLocalSettings(job.localSettings, tree.folder);
  }

  get installsSource(): boolean {
    const { onSourceChange, generated = [] } = this.#preparation ?? {};
    return onSourceChange !== "keep" || generated.some((file) => ![file, ...foldersAbove([file])].some(isToolCache));
  }

  get confinedCache(): string {
    return path.join(this.folder, "../confined");
  }

  get rewritten(): readonly string[] {
    return this.#preparation?.rewritten ?? [];
  }

  get placed(): readonly string[] {
    const made = this.#preparation?.products.filter(({ replaces }) => replaces === null) ?? [];
    return unique([...made.map((product) => product.path), ...this.#listLocalFiles()]);
  }

  get dependencyFolders(): readonly string[] {
    return this.#preparation?.products.filter(({ dependency }) => dependency).map((product) => product.path) ?? [];
  }

  get generatedFolders(): readonly string[] {
    const generated = new Set(this.#preparation?.generated);
    return [...foldersAbove(generated)].filter(
      (folder) => generated.has(folder) && !generated.has(path.dirname(folder)),
    );
  }

  async withoutSecrets<T>(work: () => Promise<T>): Promise<T> {
    this.touch();
    this.#masked ??= { users: 0, restore: maskFiles(this.folder, this.#listLocalFiles()) };
    const masked = this.#masked;
    masked.users++;
    try {
      return await work();
    } finally {
      if (--masked.users === 0) {
        this.#masked = undefined;
        masked.restore();
      }
    }
  }

  #listLocalFiles(): string[] {
    return [...this.#job.copies, ...this.#job.localSettings].map((file) => file.path);
  }

  touch(): void {
    this.#touched = true;
  }

  async rebuild(shell: Shell): Promise<void> {
    if (!this.#preparation) throw new Error("The checkout must be reset before it is built again.");
    this.touch();
    await rebuild(this.#job, this.#preparation, shell);
  }

  async reset(): Promise<void> {
    if (!this.#touched) return;
    this.#resetting ??= this.#resetNow().finally(() => {
      this.#resetting = undefined;
    });
    await this.#resetting;
  }

  async #resetNow(): Promise<void> {
    const last = this.#preparation;
    // If this step fails part way, the next attempt must not reuse anything in the checkout.
    this.#preparation = undefined;
    this.#preparation = await this.#restore(last);
    this.#removeSettings = placeLocalSettings(this.#job.localSettings, this.folder);
    this.#touched = false;
  }

  async changes(): Promise<string[]> {
    const isAsPrepared = (file: string): boolean => {
      const product = this.#preparation?.products.find((each) => isAtOrUnder(each.path, file));
      return product !== undefined && isUnchanged(this.#tree, product, file);
    };
    const candidates = [...(await this.#tree.differences({ added: true })), ...(this.#preparation?.visible ?? [])];
    const local = this.#listLocalFiles();
    const files = unique(candidates).filter((file) => !local.includes(file) && !isAsPrepared(file));
    return [...(this.#tree.headMoved() ? ["HEAD"] : []), ...files.sort()];
  }

  async borrow(objectFolders: readonly string[]): Promise<void> {
    this.#tree.borrow(objectFolders);
  }

  async assertUnchanged(): Promise<void> {}

  async close(): Promise<void> {
    await this.#removeUncommittedFiles().finally(() => this.#slot.release());
  }

  /** The checkout outlives the run, and a file that was never committed may be a secret that the user then deletes. */
  async #removeUncommittedFiles(): Promise<void> {
    const changes = this.snapshot.isUncommitted ? await this.snapshot.changesSince(this.snapshot.revision) : [];
    const added = changes.filter(({ change }) => change === "added");
    const products = this.#preparation?.products.map((product) => product.path) ?? [];
    const envCopies = listEnvCopies(this.#job).filter((copy) => !products.includes(copy.path));
    for (const { path: file } of [...added, ...envCopies])
      bestEffort(() => fs.rmSync(resolveInside(this.folder, file)));
    this.#removeSettings();
  }
}
