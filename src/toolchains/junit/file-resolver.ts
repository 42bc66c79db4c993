import path from "node:path";
import { groupBy, remember } from "../../base/collections.ts";
import { escapeRegExp, oneLine } from "../../base/text.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import { foldersUp } from "../command-inputs.ts";
import { NESTING } from "../result.ts";
import type { PlacedCase, ReportedCase } from "./test-case.ts";

type Placement = Pick<PlacedCase, "candidateFiles" | "title" | "flatTitle">;

const SCRIPT = /\.[cm]?[jt]sx?$/;
const GO_TEST = /^(Test|Example|Fuzz|Benchmark)/;
const FILE_AND_LINE = /(?<![^\s("'[])(?:file:\/\/)?([^\s():"'[]{1,400}\.[a-z]{1,4})(?::|", line )(\d+)/g;

/** Finds where in the source a reported case comes from. Each runner says so in its own way, or not at all. */
export class TestFileResolver {
  readonly #root: string;
  readonly #files: ReadonlyMap<string, unknown>;
  readonly #byName: Map<string, string[]>;
  /** The test files of each Go package, by import path. */
  readonly #goPackages = new Map<string, string[]>();
  /** The folder of each Rust crate, by name. */
  readonly #crates = new Map<string, string>();
  readonly #rustFiles = new Map<string, string[]>();

  private constructor(root: string, files: ReadonlyMap<string, unknown>) {
    this.#root = root;
    this.#files = files;
    this.#byName = groupBy(files.keys(), (file) => path.basename(file));
  }

  /** `root` is the folder in which the suites run. */
  static async open(snapshot: Snapshot, root: string): Promise<TestFileResolver> {
    const resolver = new TestFileResolver(root, await snapshot.projectFiles());
    const manifests = ["go.mod", "Cargo.toml"].flatMap((name) => resolver.#byName.get(name) ?? []);
    await snapshot.preload(manifests);
    const modules = new Map<string, string>();
    for (const file of manifests) {
      const text = (await snapshot.read(file).catch(() => "")) ?? "";
      const module = /^module\s+"?([^\s"]+)/m.exec(text)?.[1];
      const crate = /^\[package\][^[]*?^name\s*=\s*"([^"]+)"/m.exec(text)?.[1];
      if (module) modules.set(path.dirname(file), module);
      if (crate) resolver.#crates.set(crate.replaceAll("-", "_"), path.dirname(file));
    }
    for (const file of resolver.#files.keys()) {
      const moduleFolder = file.endsWith("_test.go")
        ? foldersUp(path.dirname(file)).find((up) => modules.has(up))
        : undefined;
      if (moduleFolder === undefined) continue;
      const importPath = path.join(modules.get(moduleFolder) ?? "", path.relative(moduleFolder, path.dirname(file)));
      remember(resolver.#goPackages, importPath, () => []).push(file);
    }
    return resolver;
  }

  get hasGo(): boolean {
    return this.#byName.has("go.mod") || this.#byName.has("go.work");
  }

  /** `folders` are those in which the runner may have started, the likeliest first. */
  place(reported: ReportedCase, folders: readonly string[]): PlacedCase {
    const bases = folders.flatMap(foldersUp);
    const { candidateFiles, title, flatTitle } =
      this.#asGo(reported) ??
      this.#asRust(reported) ??
      this.#asClass(reported, bases) ??
      this.#asScript(reported, bases);
    const placed = { ...reported, candidateFiles, title: oneLine(title), flatTitle };
    if (reported.status !== "failed") return placed;
    // A file that does not load is reported as a failed test with the file's name.
    const named = SCRIPT.test(reported.name) ? this.#resolve(reported.name, bases) : [];
    const location = this.#locate(reported.detail, candidateFiles, bases);
    return named.length > 0 ? { ...placed, candidateFiles: named, broken: true, location } : { ...placed, location };
  }

  #asGo({ classname, name, broken }: ReportedCase): Placement | undefined {
    const candidateFiles = this.#goPackages.get(classname);
    if (!candidateFiles && !(this.hasGo && GO_TEST.test(name) && !/\s/.test(name))) return undefined;
    const title = broken ? name : name.replace(/#\d{2,}(?=\/|$)/g, "").replaceAll("/", NESTING);
    // gotestsum can shorten the import path. A package that is not ours declares nothing here.
    const shortened = [...(candidateFiles ? [] : this.#goPackages)].filter(([full]) => full.endsWith(`/${classname}`));
    return { title, candidateFiles: candidateFiles ?? shortened.flatMap(([, files]) => files) };
  }

  #asRust({ classname, name }: ReportedCase): Placement | undefined {
    const [crate = "", binary] = classname.split("::");
    const folder = this.#crates.get(crate.replaceAll("-", "_"));
    if (folder === undefined) return undefined;
    const prefix = path.join(folder, binary && !binary.startsWith("bin/") ? `tests/${binary}` : "src");
    const candidateFiles = remember(this.#rustFiles, prefix, () =>
      [...this.#files.keys()].filter((file) => file === `${prefix}.rs` || file.startsWith(`${prefix}/`)),
    );
    return { candidateFiles, title: name.replaceAll("::", NESTING) };
  }

  /** Python's `tests.test_cart.TestCart` and Java's `shop.CartTest$Nested`. */
  #asClass({ classname, name, broken }: ReportedCase, bases: readonly string[]): Placement | undefined {
    const dotted = classname || (broken ? name : "");
    if (!/^[\p{L}\p{N}_.$ -]+$/u.test(dotted) || SCRIPT.test(dotted) || dotted === "test") return undefined;
    const parts = dotted.split(/[.$]/);
    for (let length = parts.length; length > 0; length--) {
      for (const extension of [".py", ".java", ".kt"]) {
        const module = parts.slice(0, length);
        const resolved = this.#resolve(module.join("/") + extension, bases);
        const candidateFiles = resolved.length > 0 ? resolved : this.#underDottedFolder(module, extension);
        const classes = parts.slice(extension === ".py" ? length : length - 1);
        if (candidateFiles.length > 0) return { candidateFiles, title: [...classes, name].join(NESTING) };
      }
    }
    return undefined;
  }

  /** In `tests.v1.0.test_cart`, a dot may also be part of a folder's name. */
  #underDottedFolder(module: readonly string[], extension: string): string[] {
    const ending = `.${module.join(".")}${extension}`;
    return (this.#byName.get(module.at(-1) + extension) ?? []).filter((file) =>
      `.${file.replaceAll("/", ".")}`.endsWith(ending),
    );
  }

  #asScript({ classname, name, suites, reportedFile }: ReportedCase, bases: readonly string[]): Placement {
    const written = [reportedFile, classname, suites[0]].find((text) => text && SCRIPT.test(text));
    const resolved = written === undefined ? undefined : this.#resolve(written, bases);
    // Under Node, the outermost suite is a `describe`, which may well be named after the file under test.
    const isNode = classname === "test";
    const candidateFiles = isNode && !reportedFile ? undefined : resolved;
    const joined = (parts: string[]): string => parts.filter(Boolean).join(NESTING).replaceAll(" › ", NESTING);
    if (isNode) return { candidateFiles, title: joined([...suites, name]) };
    if (suites.length > 1 && candidateFiles) return { candidateFiles, title: joined([...suites.slice(1), name]) };
    if (SCRIPT.test(classname)) return { candidateFiles, title: joined([name]) };
    // Jest and Mocha join groups with spaces, and repeat all or part of the name as the class. In mocha's own xunit
    // report, the class holds the groups alone.
    const title = name.endsWith(classname) && suites[0] !== "Mocha Tests" ? name : `${classname} ${name}`.trim();
    return { candidateFiles, title: title.replace(/ [>›] /g, " "), flatTitle: true };
  }

  /** The files that a runner may mean by a path. */
  #resolve(written: string, bases: readonly string[]): string[] {
    const file = written.replaceAll("\\", "/").replace(/^file:\/\//, "");
    const exact = path.isAbsolute(file)
      ? [path.relative(this.#root, file)]
      : bases.map((base) => path.join(base, file));
    const found = exact.find((candidate) => this.#files.has(candidate));
    if (found) return [found];
    return (this.#byName.get(path.basename(file)) ?? []).filter((candidate) => candidate.endsWith(`/${file}`));
  }

  /** The first line of the test's own file in a failure's text; failing that, the first of any source file. */
  #locate(detail: string, candidateFiles: readonly string[] | undefined, bases: readonly string[]): string | undefined {
    // The pattern for paths in general stops at a space or a bracket.
    for (const candidate of candidateFiles?.filter((file) => /[\s()[]/.test(file)) ?? []) {
      const line = new RegExp(`${escapeRegExp(candidate)}:(\\d+)`).exec(detail)?.[1];
      if (line) return `${candidate}:${line}`;
    }
    const places = [...detail.matchAll(FILE_AND_LINE)].flatMap(([, written = "", line]) => {
      const own = candidateFiles?.find((candidate) => path.basename(candidate) === written);
      const file = own ?? this.#resolve(written, bases)[0];
      return file ? [{ file, line }] : [];
    });
    const place = places.find(({ file }) => candidateFiles?.includes(file)) ?? places[0];
    return place && `${place.file}:${place.line}`;
  }
}
