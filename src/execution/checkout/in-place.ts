import { stringsIn, unique } from "../../base/collections.ts";
import { Refusal } from "../../base/errors.ts";
import { globMatcher } from "../../base/glob.ts";
import { listSome } from "../../base/text.ts";
import { alternatesEnvironment, Git } from "../../repo/git/git.ts";
import type { Snapshot, TreeEntry } from "../../repo/git/snapshot.ts";
import { Snapshots } from "../../repo/git/snapshots.ts";
import type { Workspace } from "../../repo/git/workspace.ts";
import type { WorkspaceRequest } from "./request.ts";
import { runStep } from "./setup.ts";

type Files = Map<string, TreeEntry>;

const STEPS = ["setup", "build"] as const;

/** The working tree itself, for as long as its source equals the snapshot. */
export async function openInPlace(request: WorkspaceRequest): Promise<Workspace> {
  const workspace = new InPlaceWorkspace(request);
  request.redactor.addFolder(workspace.folder, ".");
  await workspace.assertSameSource("differs from the commit to verify", "Commit or stash that");
  // Nothing says what the products in a working tree were built from, so both steps always run.
  for (const step of STEPS.filter((each) => request.settings.checkout?.[each] !== undefined)) {
    await runStep(step, request, workspace.folder);
    await workspace.assertSameSource(`was changed by checkout.${step}`, "Commit or ignore that");
  }
  return workspace;
}

class InPlaceWorkspace implements Workspace {
  readonly inPlace = true;
  readonly folder: string;
  readonly snapshot: Snapshot;
  readonly warnings: readonly string[] = [];
  git: Git;
  readonly #request: WorkspaceRequest;
  #objectFolders: string[] = [];
  #baseline: { head: string | undefined; files: Files } | undefined;
  #touched = false;

  constructor(request: WorkspaceRequest) {
    this.#request = request;
    this.folder = request.repository.root;
    this.snapshot = request.snapshot;
    this.git = this.#gitWith(request.snapshot.objectFolders);
  }

  touch(): void {
    this.#touched = true;
  }

  async rebuild(): Promise<void> {
    throw new Error("The working tree is never edited, so it is never built again.");
  }

  async reset(): Promise<void> {
    if (this.#touched) this.#baseline = { head: await this.#request.repository.head(), files: await this.#filesNow() };
    this.#touched = false;
  }

  async changes(): Promise<string[]> {
    const moved = (await this.#request.repository.head()) !== this.#baseline?.head;
    const files = this.#differing(this.#baseline?.files ?? (await this.snapshot.files()), await this.#filesNow());
    return moved ? ["HEAD", ...files] : files;
  }

  async borrow(objectFolders: readonly string[]): Promise<void> {
    this.git = this.#gitWith(objectFolders);
  }

  assertUnchanged(): Promise<void> {
    return this.assertSameSource("changed during the run", "Commit, ignore or undo that");
  }

  async assertSameSource(fault: string, hint: string): Promise<void> {
    const [expected, files, head] = await Promise.all([
      this.snapshot.files(),
      this.#filesNow(),
      this.#request.repository.head(),
    ]);
    const suites = [this.#request.settings.tests ?? []].flat();
    const isReport = globMatcher(suites.flatMap((suite) => stringsIn(suite.junit)));
    const source = this.#differing(expected, files).filter((file) => !isReport(file));
    this.#baseline ??= { head, files };
    if (source.length === 0) return;
    throw new Refusal(
      "NOT_PINNED",
      `checkout.in_place is set, and the working tree ${fault}: ${listSome(source)}. ${hint}, or turn in_place off, then verify again.`,
    );
  }

  async close(): Promise<void> {}

  async #filesNow(): Promise<Files> {
    const snapshots = new Snapshots(this.#request.repository, this.snapshot.isSource);
    const files = await (await snapshots.workingTree()).files();
    // A snapshot may hold ignored files.
    const ignored = [...(await this.snapshot.files()).keys()].filter(
      (file) => !files.has(file) && this.snapshot.isSource(file),
    );
    return ignored.length > 0 && this.snapshot.isUncommitted ? (await snapshots.workingTree(ignored)).files() : files;
  }

  #differing(before: Files, after: Files): string[] {
    const differs = (file: string): boolean =>
      before.get(file)?.id !== after.get(file)?.id || before.get(file)?.mode !== after.get(file)?.mode;
    return unique([...before.keys(), ...after.keys()])
      .filter((file) => differs(file) && this.snapshot.isSource(file))
      .sort();
  }

  #gitWith(objectFolders: readonly string[]): Git {
    this.#objectFolders = unique([...this.#objectFolders, ...objectFolders]);
    return new Git(this.folder, alternatesEnvironment(this.#objectFolders));
  }
}
