import fs from "node:fs";
import path from "node:path";
import { unique } from "../../base/collections.ts";
import { digestOf } from "../../base/digest.ts";
import { throwIfInterrupted } from "../../base/errors.ts";
import type { Shell } from "../../base/process.ts";
import { digestFiles } from "../../repo/git/listing.ts";
import { isManifest, isToolCache } from "../../toolchains/known.ts";
import { type Copy, makeCopies } from "./copy.ts";
import { isEnvFile, isReadableFile } from "./env-files.ts";
import { readFolderState } from "./folder-state.ts";
import { isAtOrUnder, lstat, remove } from "./folders.ts";
import { digestLocalSettings, type LocalSettings, placeLocalSettings } from "./local-settings.ts";
import { type Product, recordProducts, repairProduct, trackedAt } from "./products.ts";
import type { WorkspaceRequest } from "./request.ts";
import { runStep } from "./setup.ts";
import { findSetupInputs, isBuildOutput, type SetupInputs } from "./setup-inputs.ts";
import type { Tree } from "./tree.ts";

/** What `copy`, `setup` and `build` made in a checkout, and from what. */
export interface Preparation extends Installation {
  /** Names the commands, the copies and the manifests. */
  installKey: string;
  /** Names the source; empty if the products do not depend on it. */
  sourceKey: string;
  products: Product[];
  /** What `build` added to the products that outlive a change of source. */
  generated: string[];
  /** The files in the products that git does not ignore. */
  visible: string[];
}

interface Installation extends SetupInputs {
  /** What `setup` made besides dependencies. `build` must make these again, or `setup` has to. */
  outputs: string[];
  /** The tracked files that `setup` or `build` wrote, even with the content that they had. */
  rewritten: string[];
}

export interface Job {
  request: WorkspaceRequest;
  tree: Tree;
  copies: readonly Copy[];
  localSettings: readonly LocalSettings[];
}

/** Brings a checkout to the snapshot plus what `copy`, `setup` and `build` make, reusing what still holds of `last`. */
export async function prepare(job: Job, last: Preparation | undefined): Promise<Preparation> {
  if (!last || !isInstallCurrent(job, last)) return prepareFromNothing(job);
  if (last.sourceKey !== sourceKey(job, last)) return prepareNewSource(job, last);
  if (!(await restore(job.tree, last.products))) return prepareFromNothing(job);
  makeMissingCopies({ ...job, copies: listEnvCopies(job) });
  return last;
}

/** The `.env` files of the working tree. They are copied anew for each run, so that none has to stay in the cache. */
export function listEnvCopies({ copies }: Job): Copy[] {
  return copies.filter((copy) => isEnvFile(copy.path) && isReadableFile(copy.from));
}

/** Whether the checkout's copy is as the user has it. One that `setup` has edited is its product. */
function isPlainCopy({ tree }: Job, copy: Copy): boolean {
  const file = path.join(tree.folder, copy.path);
  return lstat(file)?.isFile() === true && fs.readFileSync(file).equals(fs.readFileSync(copy.from));
}

/** Builds from the files as they are now. What that changes is not recorded, so the next reset undoes it. */
export async function rebuild(job: Job, last: Preparation, shell: Shell): Promise<void> {
  const { request, tree } = job;
  if (last.sourceKey === "") return;
  const kept = keptProducts(last);
  const old = last.products.filter((product) => !kept.includes(product));
  for (const file of untrackedPaths(old)) remove(path.join(tree.folder, file));
  removeGenerated(tree, kept, last);
  makeMissingCopies(job);
  placeLocalSettings(job.localSettings, tree.folder);
  if (last.onSourceChange !== "keep") await runStep("setup", request, tree.folder, shell);
  await runStep("build", request, tree.folder, shell);
}

function isInstallCurrent(job: Job, last: Preparation): boolean {
  const inTheWay = last.products.some((product) => product.replaces !== trackedAt(job.tree, product.path));
  return !inTheWay && last.installKey === installKey(job, last);
}

async function prepareFromNothing(job: Job): Promise<Preparation> {
  await restore(job.tree, []);
  return install(job);
}

async function prepareNewSource(job: Job, last: Preparation): Promise<Preparation> {
  const kept = keptProducts(last);
  if (!(await restore(job.tree, kept))) return prepareFromNothing(job);
  removeGenerated(job.tree, kept, last);
  if (last.onSourceChange !== "keep") return install(job, last);

  makeMissingCopies(job);
  const built = await build(job, { ...last, rewritten: [] });
  const madeAgain = new Set([...built.products.map((product) => product.path), ...built.rewritten]);
  const isWhole = last.outputs.every((file) => madeAgain.has(file));
  return isWhole ? built : prepareNewSource(job, { ...built, onSourceChange: "rebuild" });
}

/** The products that outlive a change of source. */
function keptProducts({ products, onSourceChange }: Preparation): Product[] {
  if (onSourceChange === "reinstall") return [];
  // A lockfile that setup wrote stays for as long as setup does not run.
  return products.filter((product) => (onSourceChange === "keep" ? !isBuildOutput(product) : product.dependency));
}

/** Leaves the snapshot and these products. False if one of them is damaged beyond repair. */
async function restore(tree: Tree, products: readonly Product[]): Promise<boolean> {
  await tree.restore(untrackedPaths(products));
  for (const product of products) if (!(await repairProduct(tree, product))) return false;
  return true;
}

function removeGenerated(tree: Tree, kept: readonly Product[], { generated }: Preparation): void {
  // An incremental compiler would trust its cache, and not write again the products that were just removed.
  const caches = kept.flatMap(listPaths).filter(isToolCache);
  for (const file of [...caches, ...generated]) remove(path.join(tree.folder, file));
}

function makeMissingCopies({ request, tree, copies }: Job): void {
  throwIfInterrupted(request.signal);
  const missing = copies.filter((copy) => !lstat(path.join(tree.folder, copy.path)));
  makeCopies(missing, request.repository, tree.sources, tree.folder);
}

/** Runs `copy`, `setup` and `build`. */
async function install(job: Job, last?: Preparation): Promise<Preparation> {
  const { request, tree, copies } = job;
  const { setup, build: buildCommand } = request.settings.checkout ?? {};
  makeMissingCopies(job);
  const asCopied = new Map(
    copies.map((copy) => [copy.path, JSON.stringify(readFolderState(path.join(tree.folder, copy.path)).marks)]),
  );
  const rewritten = setup === undefined ? [] : await findWrites(job, "setup");
  const installation: Installation = { named: [], onSourceChange: "keep", outputs: [], rewritten };
  const products = setup === undefined ? record(job, [...asCopied.keys()]) : await findProducts(job);
  if (setup !== undefined) {
    const made = products.filter((product) => asCopied.get(product.path) !== JSON.stringify(product.state.marks));
    const built = made.filter(isBuildOutput).map((product) => product.path);
    installation.outputs = unique([...built, ...rewritten.filter((file) => !isManifest(file))]);
    Object.assign(installation, findSetupInputs(setup, tree, { made, outputs: installation.outputs }, buildCommand));
  }
  // `build` has already shown that it does not make all that `setup` does.
  if (last?.onSourceChange === "rebuild" && installation.onSourceChange === "keep") {
    installation.onSourceChange = "rebuild";
  }
  if (buildCommand === undefined) return describe(job, installation, products, []);
  return build(job, { ...installation, products, generated: [] });
}

async function build(
  job: Job,
  before: Installation & Pick<Preparation, "products" | "generated">,
): Promise<Preparation> {
  const installed = new Set(before.products.flatMap(listPaths));
  for (const file of before.generated) installed.delete(file);
  const rewritten = unique([...before.rewritten, ...(await findWrites(job, "build"))]);
  const products = await findProducts(job);
  const inKept = products.filter((product) => !isBuildOutput(product) && product.replaces === null).flatMap(listPaths);
  const generated = inKept.filter((file) => !installed.has(file));
  return describe(job, { ...before, rewritten }, products, generated);
}

/** Runs a step, and gives the tracked files that it wrote. git would miss those written within a second. */
async function findWrites({ request, tree, localSettings }: Job, step: "setup" | "build"): Promise<string[]> {
  const files = [...tree.sources.files.keys()];
  const changedAt = (file: string): number | undefined => {
    const stats = lstat(path.join(tree.folder, file));
    // Installers set the mode of a package's programs again, which changes their ctime.
    return stats && stats.mode & 0o100 ? stats.mtimeMs : stats?.ctimeMs;
  };
  const before = files.map(changedAt);
  // Left in place, they would be recorded as something that the step made.
  const removeSettings = placeLocalSettings(localSettings, tree.folder);
  await runStep(step, request, tree.folder).finally(removeSettings);
  return files.filter((file, index) => changedAt(file) !== before[index]);
}

/** Records all that differs from the snapshot. */
async function findProducts(job: Job): Promise<Product[]> {
  const { tree, copies } = job;
  tree.renewGitFolders();
  const changed = (await tree.differences({ added: false })).filter((file) => tree.sources.files.has(file));
  return record(job, unique([...tree.untracked(copies.map((copy) => copy.path)), ...changed]));
}

function record(job: Job, paths: readonly string[]): Product[] {
  const plain = listEnvCopies(job).flatMap((copy) => (isPlainCopy(job, copy) ? copy.path : []));
  return recordProducts(
    job.tree,
    paths.filter((file) => !plain.includes(file)),
  );
}

async function describe(
  job: Job,
  installation: Installation,
  products: Product[],
  generated: string[],
): Promise<Preparation> {
  const visible = products.length > 0 ? await job.tree.differences({ added: true }) : [];
  const keys = { installKey: installKey(job, installation), sourceKey: sourceKey(job, installation) };
  return { ...installation, ...keys, products, generated, visible };
}

function listPaths(product: Product): string[] {
  return Object.keys(product.state.marks).map((inner) => product.path + inner);
}

function installKey({ request, tree, copies }: Job, { named }: SetupInputs): string {
  const command = request.settings.checkout?.setup;
  const build = request.settings.checkout?.build;
  if (command === undefined) return digestOf({ copies, build });
  const isInput = (file: string): boolean => isManifest(file) || named.some((each) => isAtOrUnder(each, file));
  // Native modules are built for one version of Node.
  return digestOf({
    copies,
    command,
    build,
    inputs: digestFiles(tree.sources.files, isInput),
    node: process.versions.modules,
  });
}

function sourceKey({ request, tree, localSettings }: Job, { onSourceChange }: SetupInputs): string {
  const isBuilt = onSourceChange !== "keep" || request.settings.checkout?.build !== undefined;
  return isBuilt ? digestFiles(tree.sources.files, request.snapshot.isSource) + digestLocalSettings(localSettings) : "";
}

function untrackedPaths(products: readonly Product[]): string[] {
  return products.filter(({ replaces }) => replaces === null).map((product) => product.path);
}
