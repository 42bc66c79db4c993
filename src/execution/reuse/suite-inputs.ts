import fs from "node:fs";
import path from "node:path";
import { remember, unique } from "../../base/collections.ts";
import { canonicalJson } from "../../base/digest.ts";
import { checkEnvironment, type Environment } from "../../base/environment.ts";
import { globMatcher } from "../../base/glob.ts";
import { BUILD } from "../../generated/build.ts";
import type { Pin } from "../../repo/git/pin.ts";
import type { ConfiguredSuite } from "../../toolchains/choose.ts";
import { foldersUp } from "../../toolchains/command-inputs.ts";
import { readScripts, splitWords } from "../../toolchains/package-scripts.ts";
import { isEnvFile } from "../checkout/env-files.ts";
import type { CheckContext } from "../checks/check.ts";
import { suiteEnvironment } from "../checks/suite-environment.ts";
import { listCommands, startsOnlyRunner } from "./command.ts";
import { type Input, input, listNames, type Marks, splitInput } from "./input.ts";
import { listEntries, markFile, markPackages, markRuntime } from "./machine.ts";
import { shortDigest, Tree } from "./tree.ts";
import { findVariablesInCommand, selectRunnerVariables } from "./variables.ts";

export type InputsContext = Pick<CheckContext, "root" | "settings" | "redactor">;

const PACKAGE_FOLDERS = ["node_modules", ".venv", "venv"];

/** The inputs of one suite's tests as they are today: in the pin, in the working tree and on this machine. */
export class SuiteInputs {
  readonly tree: Tree;
  /** Whether the suite's command does nothing but start its runner. */
  readonly isPlain: boolean;
  readonly #context: InputsContext;
  readonly #pin: Pin;
  readonly #configured: ConfiguredSuite;
  readonly #commands: string[];
  readonly #env: Environment;
  readonly #ownEnv: Environment;
  readonly #isCopied: (file: string) => boolean;
  readonly #marks = new Map<Input, string>();

  private constructor(context: InputsContext, pin: Pin, configured: ConfiguredSuite, tree: Tree, scripts: Environment) {
    const { checkout, judge } = context.settings;
    this.tree = tree;
    this.isPlain = startsOnlyRunner(configured.suite.run, scripts);
    this.#context = context;
    this.#pin = pin;
    this.#configured = configured;
    this.#commands = listCommands(configured.suite.run, scripts);
    this.#ownEnv = suiteEnvironment(context, configured.suite, [...tree.files.keys()]);
    this.#env = { ...checkEnvironment(judge?.api_key_env), ...this.#ownEnv };
    this.#isCopied = globMatcher(checkout?.copy ?? []);
  }

  static async read(context: InputsContext, pin: Pin, configured: ConfiguredSuite): Promise<SuiteInputs> {
    const [{ files }, scripts] = await Promise.all([pin.withoutLedger(), readScripts(pin, configured.cwd)]);
    return new SuiteInputs(context, pin, configured, new Tree(files, pin.isSource), scripts);
  }

  readonly mark = (each: Input): string => remember(this.#marks, each, () => this.#computeMark(each));

  /** The marks of these inputs, and of the manifests that their files stand under. */
  markAll(inputs: readonly Input[]): Marks {
    const all = [...inputs, ...this.tree.listManifests(listNames(inputs, "file"))];
    return Object.fromEntries(all.map((each) => [each, this.mark(each)]));
  }

  /** Looks at the working tree again, as a command or another run may have changed it. */
  refresh(): void {
    this.#marks.clear();
  }

  /** What every test of the suite depends on, whatever its trace shows. */
  listCommon(): Input[] {
    const { suite, cwd } = this.#configured;
    const { setup = "", build = "" } = this.#context.settings.checkout ?? {};
    const named = splitWords(`${setup} ${build}`).map((word) => path.normalize(word));
    const nearby = new Set([...foldersUp(cwd), ...named.map((word) => word.replace(/\/$/, ""))]);
    // `manifests` holds these too. Named one by one, they give a better reason.
    const manifests = [...this.tree.files.keys()].filter(
      (file) => nearby.has(path.dirname(file)) && this.tree.findManifests(file),
    );
    const variables = [...this.#commands, setup, build].flatMap(findVariablesInCommand);
    return [
      ...(["verdict", "settings", "runtime"] as const).map((kind) => input(kind)),
      ...[...manifests, ...named.filter((file) => this.tree.files.has(file))].map((file) => input("file", file)),
      ...(suite.inputs ?? []).map((each) =>
        each.startsWith("$") ? input("variable", each.slice(1)) : input("glob", each),
      ),
      ...variables.map((name) => input("variable", name)),
      input("packages"),
    ];
  }

  /** Whether the tests get this path from the working tree, and not from git. */
  isLocal(file: string): boolean {
    if (!this.#context.settings.checkout?.in_place)
      return !this.tree.files.has(file) && (this.#isCopied(file) || isEnvFile(file));
    return !this.tree.files.has(file) || !this.#pin.isSource(file);
  }

  #computeMark(each: Input): string {
    const [kind, name] = splitInput(each);
    const { runner = "node", suite } = this.#configured;
    const { checkout } = this.#context.settings;
    switch (kind) {
      case "verdict":
        return BUILD;
      case "settings": {
        const variables = { ...selectRunnerVariables(this.#env), ...this.#ownEnv };
        return shortDigest(canonicalJson([suite, { ...checkout, keep: undefined }, variables]));
      }
      case "runtime":
        return markRuntime(runner, this.#env);
      case "packages":
        return markPackages(this.#listPackageFolders(), runner, this.#env);
      case "variable":
        return this.#env[name] === undefined ? "" : shortDigest(this.#env[name]);
      case "file":
        return this.tree.mark(each) + this.#markLocalFile(name);
      case "folder":
        return this.tree.mark(each) + this.#markLocalFolder(name);
      case "glob":
        return this.tree.mark(each) + this.#markIgnoredMatches(name);
      default:
        return this.tree.mark(each);
    }
  }

  #markLocalFile(file: string): string {
    return this.#markSubmodule(file) + (this.isLocal(file) ? markFile(path.join(this.#context.root, file)) : "");
  }

  #markLocalFolder(folder: string): string {
    const entries = listEntries(path.join(this.#context.root, folder));
    const local = entries.filter((name) => this.isLocal(path.join(folder, name)));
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
      const names = listEntries(path.join(root, file)).filter((name) => ![".git", ...PACKAGE_FOLDERS].includes(name));
      return names.flatMap((name) => visit(path.join(file, name)));
    };
    return shortDigest(visit(path.join(".", glob.replace(/[^/]*[*?[{(].*/, ""))));
  }

  #listPackageFolders(): string[] {
    const folders = unique(foldersUp(this.#configured.cwd));
    const all = folders.flatMap((folder) => PACKAGE_FOLDERS.map((name) => path.join(folder, name)));
    return all.filter((folder) => this.isLocal(folder)).map((folder) => path.join(this.#context.root, folder));
  }
}
