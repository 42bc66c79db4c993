import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { remember, unique } from "../../base/collections.ts";
import { isInside } from "../../base/files.ts";
import { foldersUp } from "../../toolchains/command-inputs.ts";
import { isToolCache } from "../../toolchains/known.ts";
import { splitWords } from "../../toolchains/package-scripts.ts";
import { TASK_FILES } from "../../toolchains/task-files.ts";
import type { Footprint } from "../../toolchains/trace.ts";
import { isDependencyFolder } from "../checkout/dependencies.ts";
import { realPath } from "../checkout/folders.ts";
import type { CheckContext } from "../checks/check.ts";
import { type Input, input, listNames, type Marks } from "./input.ts";
import { Leftovers } from "./leftovers.ts";
import { statOrNothing } from "./machine.ts";
import type { StoredResult } from "./store.ts";
import type { SuiteInputs } from "./suite-inputs.ts";

export interface RunTimes {
  /** Before anything was copied into the checkout. */
  prepared: number;
  started: number;
}

/** The only ignored files that are taken to be written by hand. Any other may be built from any source. */
const HAND_WRITTEN = /(^|\/)\.env[^/]*$/;
const RUNNER_CACHE = /(^|\/)\.pytest_cache$/;

/** Turns the footprints of a run into inputs, while its checkout is still as the run left it. */
export class TracedInputs {
  readonly leftovers: Leftovers;
  readonly #context: CheckContext;
  readonly #today: SuiteInputs;
  readonly #times: RunTimes;
  readonly #folder: string;
  readonly #rewritten: ReadonlySet<string>;
  readonly #disturbed = new Map<Marks, boolean>();

  constructor(context: CheckContext, today: SuiteInputs, times: RunTimes) {
    this.#context = context;
    this.#today = today;
    this.#times = times;
    this.#folder = fs.realpathSync(context.workspace.folder);
    this.#rewritten = new Set(context.workspace.rewritten);
    this.leftovers = new Leftovers(context.workspace, today.tree, times.started);
  }

  /** The inputs of a footprint besides the clock and random numbers, or why they are not known. */
  list(footprint: Footprint): Input[] | string {
    const { paths, folders, built = [], globs = [], variables = [] } = footprint;
    const outside = (footprint.outside ?? []).map((file) => this.#listOutside(file));
    const unknown =
      footprint.unknown ??
      this.#today.findUnrepeatable(footprint, ["network", "shell"]) ??
      outside.find((each) => typeof each === "string");
    const edited = paths.find((file) => this.#wasEditedMeanwhile(file));
    if (unknown !== undefined || edited !== undefined) return unknown ?? `${edited} changed while it ran`;
    const inputs = [
      ...paths.flatMap((file) => this.#followLinks(file)).map((file) => input("file", file)),
      ...globs.map((glob) => input("glob", glob)),
      ...variables.map((name) => input("variable", name)),
      ...outside.flat(),
      ...folders.flatMap((folder) => this.#followLinks(folder)).map((folder) => input("folder", folder)),
      // Output that comes from the working tree may be older than its source.
      ...built.filter((file) => this.#today.isLocal(file)).map((file) => input("file", file)),
    ];
    const generated = [...paths, ...folders].find((file) => this.#isGenerated(file));
    if (generated !== undefined)
      inputs.push(input("source", `it uses ${generated}, which may be built from any of it`));
    const left = generated ? undefined : this.leftovers.findUsed(footprint);
    if (left !== undefined) inputs.push(input("source", `it uses ${left}, which the tests write`));
    const { workspace, settings } = this.#context;
    const installsSource = workspace.inPlace ? settings.checkout?.setup !== undefined : workspace.installsSource;
    if (installsSource) inputs.push(input("source", "checkout.setup may install any of it"));
    // Nothing shows which committed files a build would write, if it runs in place or skips what looks up to date.
    const build = settings.checkout?.build;
    if (build && (workspace.inPlace || splitWords(build).some((word) => TASK_FILES.has(word)))) {
      inputs.push(input("source", "checkout.build may generate a committed file from any of it"));
    }
    return unique(inputs);
  }

  /** Whether this run changed something that an earlier result used. The whole suite might then have failed it. */
  disturbs(result: StoredResult): boolean {
    const inputs = Object.keys(result.marks);
    return (
      this.#today.findChange(result) !== undefined ||
      this.#usesLeftover(inputs) ||
      remember(this.#disturbed, result.shared, () => this.#usesLeftover(Object.keys(result.shared)))
    );
  }

  #usesLeftover(inputs: readonly Input[]): boolean {
    return (
      this.leftovers.findUsed({ paths: listNames(inputs, "file"), folders: listNames(inputs, "folder") }) !== undefined
    );
  }

  /** Leaves out what the tests made for themselves. An absent path counts by the outermost folder that is absent too. */
  #listOutside(asked: string): Input[] | string {
    const chain = foldersUp(path.resolve(asked));
    const nearest = chain.findIndex((each) => statOrNothing(each));
    const isNewFolder = (each: string): boolean => {
      const stats = statOrNothing(each);
      return stats?.isDirectory() === true && stats.birthtimeMs > this.#times.started;
    };
    if (chain.slice(nearest).some(isNewFolder)) return [];
    if (this.#changedSince("/", asked, "started"))
      return "it uses a file outside the repository that changed while it ran";
    const file = input("outside", chain[nearest - 1] ?? asked);
    // Node finds the home folder without reading the variable where a trace could see it.
    return isInside(os.homedir(), asked) ? [file, input("variable", "HOME")] : [file];
  }

  /** A path that is absent behind a link appears under another name. */
  #followLinks(file: string): string[] {
    const real = this.#today.tree.hasLinks() ? realPath(path.join(this.#folder, file)) : undefined;
    return real && isInside(this.#folder, real) ? [file, path.relative(this.#folder, real) || "."] : [file];
  }

  /** Whether something other than git put it there, or made the folder in which it was looked for. */
  #isGenerated(asked: string): boolean {
    const file = this.#followLinks(asked).at(-1) ?? asked;
    const { tree } = this.#today;
    if (tree.files.has(file)) return this.#rewritten.has(file) || this.#changedSince(this.#folder, file, "started");
    if (tree.holds(file) || (HAND_WRITTEN.test(file) && this.#today.isLocal(file)) || this.#isOnlyCopied(file))
      return false;
    const untracked = foldersUp(file).filter((each) => !tree.holds(each));
    // A coverage report is not left out here, since a test that names one may depend on it.
    const isIrrelevant = (each: string): boolean =>
      each === ".git" || isToolCache(each) || RUNNER_CACHE.test(each) || isDependencyFolder(this.#folder, each);
    return fs.existsSync(path.join(this.#folder, untracked.at(-1) ?? file)) && !untracked.some(isIrrelevant);
  }

  /** Where nothing but the runner runs in the checkout, a file from the working tree is compared by its content. */
  #isOnlyCopied(file: string): boolean {
    const { setup, build, in_place: isInPlace } = this.#context.settings.checkout ?? {};
    if (setup || build || isInPlace || !this.#today.isPlain || !this.#today.isLocal(file)) return false;
    const isCopy = statOrNothing(path.join(this.#context.root, file))?.isFile() === true;
    return isCopy && !this.#changedSince(this.#folder, file, "started");
  }

  /** If the file has changed since, its mark would describe other content than the test saw. */
  #wasEditedMeanwhile(file: string): boolean {
    const { root, workspace } = this.#context;
    if (workspace.inPlace) return this.#changedSince(root, file, "started");
    return this.#today.isLocal(file) && this.#changedSince(root, file, "prepared");
  }

  #changedSince(root: string, file: string, time: keyof RunTimes): boolean {
    const stats = statOrNothing(path.join(root, file));
    return stats?.isFile() === true && stats.ctimeMs > this.#times[time];
  }
}
