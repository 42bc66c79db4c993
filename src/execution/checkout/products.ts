import path from "node:path";
import { isDependencyFolder } from "./dependencies.ts";
import { type FolderState, findAdditions, readFolderState } from "./folder-state.ts";
import { duplicate, lstat, markOf, remove, walk } from "./folders.ts";
import type { Tree } from "./tree.ts";

/** A path that `setup` or `copy` made, changed or removed. */
export interface Product {
  path: string;
  /** What the sources had at that path; null for nothing. */
  replaces: string | null;
  dependency: boolean;
  /** Whether a spare is kept, from which it can be repaired without running `setup`. */
  spare: boolean;
  state: FolderState;
}

const MOST_SPARE_BYTES = 256 * 1024 * 1024;
const BLOCK_BYTES = 4096;

/** Notes how these paths are now, and keeps a spare of each that is neither a dependency folder nor huge. */
export function recordProducts(tree: Tree, paths: readonly string[]): Product[] {
  remove(spareOf(tree, ""));
  let room = MOST_SPARE_BYTES;
  return paths.map((file) => {
    const at = path.join(tree.folder, file);
    const dependency = isDependencyFolder(tree.folder, file);
    const bytes = dependency ? Number.POSITIVE_INFINITY : sizeOf(at);
    const spare = bytes <= room;
    if (spare) {
      room -= bytes;
      duplicate(at, spareOf(tree, file));
    }
    const state = readFolderState(at, (inner) => dependency && isBytecode(inner));
    return { path: file, replaces: trackedAt(tree, file), dependency, spare, state };
  });
}

export function trackedAt({ sources }: Tree, file: string): string | null {
  return sources.files.get(file)?.id ?? (sources.folders.has(file) ? "folder" : null);
}

/** Undoes what commands did to a product. False if only `setup` or `copy` can. */
export async function repairProduct(tree: Tree, product: Product): Promise<boolean> {
  const at = path.join(tree.folder, product.path);
  const additions = await findAdditions(at, product.state, (inner) => product.dependency && isBytecode(inner));
  for (const inner of additions ?? []) remove(at + inner);
  if (additions) return true;
  if (!product.spare) return false;
  remove(at);
  duplicate(spareOf(tree, product.path), at);
  const before = Object.keys(product.state.marks).length;
  product.state = readFolderState(at);
  return Object.keys(product.state.marks).length === before;
}

/** Whether a file in a product is as it was recorded. */
export function isUnchanged(tree: Tree, product: Product, file: string): boolean {
  const inner = file.replace(/\/$/, "").slice(product.path.length);
  const stats = lstat(path.join(tree.folder, product.path) + inner);
  return (stats && markOf(stats)) === product.state.marks[inner];
}

/** Python checks bytecode against its source, and compiling all dependencies again would slow each run. */
function isBytecode(inner: string): boolean {
  return inner.endsWith("/__pycache__");
}

function sizeOf(top: string): number {
  let bytes = 0;
  walk(top, (_inner, stats) => {
    bytes += Math.max(stats.size, BLOCK_BYTES);
    return bytes <= MOST_SPARE_BYTES;
  });
  return bytes;
}

function spareOf(tree: Tree, file: string): string {
  return path.join(tree.folder, "../spare", file);
}
