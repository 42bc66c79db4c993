import { memoize, once, remember } from "../../base/collections.ts";
import { orRefusal } from "../../base/errors.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import { isInDependencyFolder, isManifest } from "../../toolchains/known.ts";
import { isTestOnly } from "../../toolchains/source/paths.ts";
import type { FileTrace } from "../../toolchains/trace.ts";
import { readFunctions, type SourceFunction } from "./functions.ts";

/** Whether a path is the product's, and not the tests' or a library's. */
export function isProductPath(file: string): boolean {
  return !isTestOnly(file) && !isInDependencyFolder(file);
}

/** The change and every proof read the same files, so each is parsed once for its snapshot. */
const parsedFiles = memoize((_snapshot: Snapshot) => new Map<string, Promise<SourceFunction[]>>());

/** The product's source at a snapshot, and how it differs from the base. */
export class Product {
  readonly #snapshot: Snapshot;
  readonly #base: Snapshot | undefined;

  constructor(snapshot: Snapshot, base?: Snapshot) {
    this.#snapshot = snapshot;
    this.#base = base;
  }

  /** Empty for a file that git does not hold, or that is too large to be written by hand. */
  async read(file: string): Promise<string> {
    const text = await orRefusal(() => this.#snapshot.read(file));
    return typeof text === "string" ? text : "";
  }

  functions(file: string): Promise<SourceFunction[]> {
    return remember(parsedFiles(this.#snapshot), file, async () => readFunctions(file, await this.read(file)));
  }

  /** The product's files that differ from the base. Manifests are left out: the installed packages stay as they are. */
  readonly changedFiles: () => Promise<string[]> = once(async () => {
    const changes = this.#base ? await this.#snapshot.changesSince(this.#base.commit) : [];
    return changes.map(({ path }) => path).filter((file) => isProductPath(file) && !isManifest(file));
  });

  readonly #atBase: () => Product | undefined = once(() => this.#base && new Product(this.#base));

  async isChanged({ file, digest }: SourceFunction): Promise<boolean> {
    if (!(await this.changedFiles()).includes(file)) return false;
    return !(await this.#atBase()?.functions(file))?.some((earlier) => earlier.digest === digest);
  }

  /** Whether no changed file held a function of this name on the base, other than one that only throws. */
  async isNew({ name }: SourceFunction): Promise<boolean> {
    for (const file of await this.changedFiles()) {
      const namesakes = (await this.#atBase()?.functions(file))?.filter((each) => each.name === name);
      const isStub = ({ conditions, source }: SourceFunction): boolean =>
        conditions.length === 0 && /\b(?:throw|raise|panic)\b/.test(source);
      if (namesakes?.some((each) => !isStub(each))) return false;
    }
    return true;
  }
}

/** Whether an edit of source may reach these tests only through a build. */
export function needsBuild(traces: readonly (FileTrace | undefined)[]): boolean {
  return traces.some((trace) => !trace || trace.unknown !== undefined || (trace.built?.length ?? 0) > 0);
}
