import path from "node:path";
import { unique } from "../../base/collections.ts";
import { digestOf } from "../../base/digest.ts";
import { throwIfInterrupted } from "../../base/errors.ts";
import { digestFiles } from "../listing.ts";
import { type Copy, makeCopies } from "./copy.ts";
import { isManifest, isToolCache } from "./dependencies.ts";
import { isAtOrUnder, listingOf, lstat, remove } from "./folders.ts";
import { mend, type Product, recordProducts, trackedAt } from "./products.ts";
import type { WorkspaceRequest } from "./request.ts";
import { runSetup } from "./setup.ts";
import { inputsOf, type SetupInputs } from "./setup-inputs.ts";
import type { Tree } from "./tree.ts";

/** What `copy` and `setup` made in a checkout, and from what. */
export interface Preparation extends SetupInputs {
  /** Names the command, the copies and the manifests. */
  installKey: string;
  /** Names the source; empty if the products do not depend on it. */
  sourceKey: string;
  products: Product[];
  /** The files in the products that git does not ignore. */
  visible: string[];
}

export interface Job {
  request: WorkspaceRequest;
  tree: Tree;
  copies: readonly Copy[];
}

/** Brings a checkout to the pin plus what `copy` and `setup` make, reusing as much of `last` as is still true. */
export async function prepare(job: Job, last: Preparation | undefined): Promise<Preparation> {
  const { tree } = job;
  if (!last || !isInstallCurrent(job, last)) return build(job, []);
  if (last.sourceKey !== sourceKey(job, last)) {
    return build(job, last.onSourceChange === "rebuild" ? last.products.filter(({ dependency }) => dependency) : []);
  }
  await tree.restore(untrackedPaths(last.products));
  return last.products.every((product) => mend(tree, product)) ? last : build(job, []);
}

function isInstallCurrent(job: Job, last: Preparation): boolean {
  const inTheWay = last.products.some((product) => product.replaces !== trackedAt(job.tree, product.path));
  return !inTheWay && last.installKey === installKey(job, last);
}

async function build(job: Job, reusable: readonly Product[]): Promise<Preparation> {
  const { request, tree, copies } = job;
  const at = (file: string): string => path.join(tree.folder, file);
  await tree.restore(untrackedPaths(reusable));
  if (!reusable.every((product) => mend(tree, product))) return build(job, []);
  // An incremental compiler would trust its cache, and not write again the products that were just removed.
  const kept = reusable.flatMap((product) => Object.keys(product.listing).map((inner) => product.path + inner));
  for (const cache of kept.filter(isToolCache)) remove(at(cache));

  throwIfInterrupted(request.signal);
  const missing = copies.filter((copy) => !lstat(at(copy.path)));
  makeCopies(missing, request.repository, tree.sources, tree.folder);
  const copied = copies.map((copy) => copy.path);
  const command = request.settings.checkout?.setup;
  if (command === undefined) return describe(job, { named: [], onSourceChange: "keep" }, recordProducts(tree, copied));

  const asCopied = new Map(copied.map((file) => [file, JSON.stringify(listingOf(at(file)))]));
  await runSetup(request, tree.folder);
  tree.renewGitFolders();
  const changed = (await tree.differences({ added: false })).filter((file) => tree.sources.files.has(file));
  const products = recordProducts(tree, unique([...tree.untracked(copied), ...changed]));
  const made = products.filter((product) => asCopied.get(product.path) !== JSON.stringify(product.listing));
  return describe(job, inputsOf(command, tree, made), products);
}

async function describe(job: Job, inputs: SetupInputs, products: Product[]): Promise<Preparation> {
  const visible = products.length > 0 ? await job.tree.differences({ added: true }) : [];
  return { ...inputs, products, visible, installKey: installKey(job, inputs), sourceKey: sourceKey(job, inputs) };
}

function installKey({ request, tree, copies }: Job, { named }: SetupInputs): string {
  const command = request.settings.checkout?.setup;
  if (command === undefined) return digestOf({ copies });
  const isInput = (file: string): boolean => isManifest(file) || named.some((each) => isAtOrUnder(each, file));
  // Native modules are built for one version of Node.
  return digestOf({
    copies,
    command,
    inputs: digestFiles(tree.sources.files, isInput),
    node: process.versions.modules,
  });
}

function sourceKey({ request, tree }: Job, { onSourceChange }: SetupInputs): string {
  return onSourceChange === "keep" ? "" : digestFiles(tree.sources.files, request.pin.isSource);
}

function untrackedPaths(products: readonly Product[]): string[] {
  return products.filter(({ replaces }) => replaces === null).map((product) => product.path);
}
