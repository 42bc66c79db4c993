import fs from "node:fs";
import path from "node:path";
import { groupBy, once, remember, unique } from "../../base/collections.ts";
import { canonicalJson } from "../../base/digest.ts";
import { checkEnvironment, type Environment } from "../../base/environment.ts";
import { globMatcher } from "../../base/glob.ts";
import { BUILD } from "../../generated/build.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import type { ConfiguredSuite } from "../../toolchains/choose.ts";
import { foldersUp } from "../../toolchains/command-inputs.ts";
import { INSTALL_FOLDERS, isRunnerVariable } from "../../toolchains/known.ts";
import { readScripts, splitWords } from "../../toolchains/package-scripts.ts";
import { ANY_MODULE, type Footprint } from "../../toolchains/trace.ts";
import { isEnvFile } from "../checkout/env-files.ts";
import { isSettingsFile } from "../checkout/local-settings.ts";
import type { CheckContext } from "../checks/check.ts";
import { suiteEnvironment } from "../checks/suite-environment.ts";
import { listCommands, listShellVariables, passesDataToRunner, readShellScripts, startsOnlyRunner } from "./command.ts";
import { findChange, type Input, input, listNames, type Marks, splitInput } from "./input.ts";
import { listEntries, markFile, markOnMachine, markPackages, markRuntime } from "./machine.ts";
import type { StoredResult } from "./store.ts";
import { shortDigest, Tree, toModulePattern } from "./tree.ts";

export type InputsContext = Pick<CheckContext, "root" | "settings" | "redactor">;

type Unrepeatable = keyof NonNullable<Footprint["unrepeatable"]> | "shell";

interface Command {
  /** The suite's command, and the scripts that it leads to. */
  texts: string[];
  isPlain: boolean;
}

/** The inputs of one suite's tests as they are today: in the snapshot, in the working tree and on this machine. */
export class SuiteInputs {
  readonly tree: Tree;
  /** Whether the suite's command does nothing but start its runner. */
  readonly isPlain: boolean;
  readonly #context: InputsContext;
  readonly #snapshot: Snapshot;
  readonly #configured: ConfiguredSuite;
  readonly #commands: string[];
  readonly #env: Environment;
  readonly #ownEnv: Environment;
  readonly #isCopied: (file: string) => boolean;
  readonly #marks = new Map<Input, string>();
  /** By folder: the entries that the tests get from the working tree, by the module that they may be. */
  readonly #localEntries = new Map<string, Map<string, string[]>>();
  readonly #sharedChanges = new Map<Marks, Input | undefined>();

  private constructor(
    context: InputsContext,
    snapshot: Snapshot,
    configured: ConfiguredSuite,
    tree: Tree,
    command: Command,
  ) {
    const { checkout, judge } = context.settings;
    this.tree = tree;
    this.isPlain = command.isPlain;
    this.#context = context;
    this.#snapshot = snapshot;
    this.#configured = configured;
    this.#commands = command.texts;
    this.#ownEnv = suiteEnvironment(context, configured.suite);
    this.#env = { ...checkEnvironment(judge?.api_key_env), ...this.#ownEnv };
    this.#isCopied = globMatcher(checkout?.copy ?? []);
  }

  static async read(context: InputsContext, snapshot: Snapshot, configured: ConfiguredSuite): Promise<SuiteInputs> {
    const [tree, scripts] = await Promise.all([Tree.of(snapshot), readScripts(snapshot, configured.cwd)]);
    const commands = listCommands(configured.suite.run, scripts);
    const texts = [...commands, ...(await readShellScripts(snapshot, configured.cwd, commands))];
    const isPlain = startsOnlyRunner(configured.suite.run, scripts);
    return new SuiteInputs(context, snapshot, configured, tree, { texts, isPlain });
  }

  readonly mark = (each: Input): string => remember(this.#marks, each, () => this.#computeMark(each));

  /** The first input of a result that is not as it was recorded. */
  findChange({ marks, shared }: Pick<StoredResult, "marks" | "shared">): Input | undefined {
    return remember(this.#sharedChanges, shared, () => findChange(shared, this.mark)) ?? findChange(marks, this.mark);
  }

  /** The marks of these inputs, and of the manifests that their files stand under. */
  markAll(inputs: readonly Input[]): Marks {
    const all = [...inputs, ...this.tree.listManifests(listNames(inputs, "file"))];
    return Object.fromEntries(all.map((each) => [each, this.mark(each)]));
  }

  /** Looks at the working tree again, as a command or another run may have changed it. */
  refresh(): void {
    this.#sharedChanges.clear();
    this.#localEntries.clear();
    // Searching the installed packages is slow, so it is done once.
    for (const each of this.#marks.keys()) if (each !== input("packages")) this.#marks.delete(each);
  }

  /** What every test of the suite depends on, whatever its trace shows. */
  readonly listCommon: () => Input[] = once(() => {
    const { suite, cwd } = this.#configured;
    const { setup = "", build = "" } = this.#context.settings.checkout ?? {};
    const named = splitWords(`${setup} ${build}`).map((word) => path.normalize(word));
    const nearby = new Set([...foldersUp(cwd), ...named.map((word) => word.replace(/\/$/, ""))]);
    // `manifests` holds these too. Named one by one, they give a better reason.
    const manifests = [...this.tree.manifestFiles().keys()].filter((file) => nearby.has(path.dirname(file)));
    const variables = [...this.#commands, setup, build].flatMap(listShellVariables);
    return [
      ...(["verdict", "settings", "runtime"] as const).map((kind) => input(kind)),
      ...[...manifests, ...named.filter((file) => this.tree.files.has(file))].map((file) => input("file", file)),
      ...(suite.inputs ?? []).map((each) =>
        each.startsWith("$") ? input("variable", each.slice(1)) : input("glob", each),
      ),
      ...variables.map((name) => input("variable", name)),
      input("packages"),
    ];
  });

  /** Why a result with this footprint must not be reused, unless the suite accepts that kind of input. */
  findUnrepeatable({ unrepeatable }: Partial<Footprint>, kinds: readonly Unrepeatable[]): string | undefined {
    const accepted: readonly string[] = this.#configured.suite.reuse_despite ?? [];
    const shell = this.#commands.some(passesDataToRunner) && "a shell reads something for the suite's command";
    const reasons = { ...unrepeatable, shell };
    const kind = kinds.find((each) => reasons[each] && !accepted.includes(each));
    return kind && `${reasons[kind]} (reuse_despite: [${kind}] accepts that)`;
  }

  /** Whether the tests get this path from the working tree, and not from git. */
  isLocal(file: string): boolean {
    if (!this.#context.settings.checkout?.in_place)
      return !this.tree.files.has(file) && (this.#isCopied(file) || isEnvFile(file) || isSettingsFile(file));
    return !this.tree.files.has(file) || !this.#snapshot.isSource(file);
  }

  #computeMark(each: Input): string {
    const [kind, name] = splitInput(each);
    const { runner = "node", suite } = this.#configured;
    const { checkout } = this.#context.settings;
    switch (kind) {
      case "verdict":
        return BUILD;
      case "settings": {
        const steering = Object.entries(this.#env).filter(([variable]) => isRunnerVariable(variable));
        const variables = { ...Object.fromEntries(steering), ...this.#ownEnv };
        return shortDigest(canonicalJson([suite, { ...checkout, keep: undefined }, variables]));
      }
      case "runtime":
        return markRuntime(runner, this.#env);
      case "packages":
        return markPackages(this.#listPackageFolders(), runner, this.#env);
      case "variable":
      case "outside":
        return markOnMachine(each, this.#env);
      case "file":
        return this.tree.mark(each) + this.#markLocalFile(name);
      case "folder":
        return this.tree.mark(each) + this.#markLocalFolder(name);
      case "glob":
        return this.tree.mark(each) + (suite.inputs?.includes(name) ? this.#markIgnoredMatches(name) : "");
      default:
        return this.tree.mark(each);
    }
  }

  #markLocalFile(file: string): string {
    if (file.endsWith(ANY_MODULE)) return this.#markLocalFolder(path.dirname(file), path.basename(file));
    return this.#markSubmodule(file) + (this.isLocal(file) ? markFile(path.join(this.#context.root, file)) : "");
  }

  #markLocalFolder(folder: string, modulePattern?: string): string {
    const byModule = remember(this.#localEntries, folder, () => {
      const entries = listEntries(path.join(this.#context.root, folder));
      return groupBy(
        entries.filter((name) => this.isLocal(path.join(folder, name))),
        toModulePattern,
      );
    });
    const local = modulePattern === undefined ? [...byModule.values()].flat() : (byModule.get(modulePattern) ?? []);
    return this.#markSubmodule(folder) + (local.length > 0 ? shortDigest(local) : "");
  }

  /** A submodule that is not initialised stays empty in a checkout. */
  #markSubmodule(file: string): string {
    const submodule = this.tree.findSubmodule(file);
    return submodule && fs.existsSync(path.join(this.#context.root, submodule, ".git")) ? "initialised" : "";
  }

  /** What `inputs:` names counts even if git ignores it. The search starts at the part of a glob that is fixed. */
  #markIgnoredMatches(glob: string): string {
    const { root } = this.#context;
    const matches = globMatcher([glob]);
    const visit = (file: string): unknown[] => {
      const isFolder = fs.lstatSync(path.join(root, file), { throwIfNoEntry: false })?.isDirectory();
      if (!isFolder) return matches(file) && !this.tree.files.has(file) ? [file, markFile(path.join(root, file))] : [];
      const names = listEntries(path.join(root, file)).filter((name) => ![".git", ...INSTALL_FOLDERS].includes(name));
      return names.flatMap((name) => visit(path.join(file, name)));
    };
    return shortDigest(visit(path.join(".", glob.replace(/[^/]*[*?[{(].*/, ""))));
  }

  #listPackageFolders(): string[] {
    const folders = unique(foldersUp(this.#configured.cwd));
    const all = folders.flatMap((folder) => INSTALL_FOLDERS.map((name) => path.join(folder, name)));
    return all.filter((folder) => this.isLocal(folder)).map((folder) => path.join(this.#context.root, folder));
  }
}
