import { remember } from "../../base/collections.ts";
import type { Filter, GoEvent } from "./events.ts";

export type Ending = "pass" | "fail" | "skip";

export interface TestRun {
  /** As Go writes it: `TestCart/adds_one`. */
  name: string;
  parent?: TestRun;
  children: TestRun[];
  /** Absent when its process ended first. */
  ending?: Ending;
  output: string;
  seconds?: number;
}

/** One start of a package's test binary. A command may test a package more than once. */
export interface PackageRun {
  importPath: string;
  filter: Filter;
  tests: TestRun[];
  ending?: Ending;
  /** What it printed outside any test. */
  output: string;
  /** The package that did not compile: this one, or one that it imports. */
  failedBuild?: string;
}

const DETAIL_CHARACTERS = 8_000;
const FRAMING = /^\s*(===|---) [A-Z]+/;

/** Gathers the events of `go test -json` by package and test. */
export class GoReport {
  readonly packages: PackageRun[] = [];
  /** The compiler's messages, by package. */
  readonly buildOutput = new Map<string, string>();
  finishedTests = 0;
  readonly #open = new Map<string, { run: PackageRun; latest: Map<string, TestRun> }>();
  #filter: Filter = {};

  add(event: GoEvent): void {
    const { Action: action, Package: importPath, Test: name, Output: output = "" } = event;
    if (action === "filter") this.#filter = event.Filter ?? {};
    if (action === "build-output" && event.ImportPath) {
      this.buildOutput.set(event.ImportPath, append(this.buildOutput.get(event.ImportPath) ?? "", output));
    }
    if (importPath === undefined) return;
    if (action === "start") this.#open.delete(importPath);
    const { run, latest } = remember(this.#open, importPath, () => this.#startPackage(importPath));
    if (name !== undefined) {
      this.#addToTest(run, latest, name, event);
    } else if (isEnding(action)) {
      run.ending = action;
      run.failedBuild = event.FailedBuild;
      this.#open.delete(importPath);
    } else {
      run.output = (run.output + output).slice(-DETAIL_CHARACTERS);
    }
  }

  #startPackage(importPath: string): { run: PackageRun; latest: Map<string, TestRun> } {
    const run = { importPath, filter: this.#filter, tests: [], output: "" };
    this.packages.push(run);
    return { run, latest: new Map() };
  }

  #addToTest(run: PackageRun, latest: Map<string, TestRun>, name: string, event: GoEvent): void {
    const { Action: action, Output: output = "" } = event;
    // A benchmark starts and prints, but has no result unless it fails.
    if (name.startsWith("Benchmark") && action !== "fail") return;
    if (action === "run" || (!latest.has(name) && isEnding(action))) {
      const started: TestRun = { name, parent: findParent(name, latest), children: [], output: "" };
      started.parent?.children.push(started);
      latest.set(name, started);
      run.tests.push(started);
    }
    const test = latest.get(name);
    if (!test) return;
    if (!FRAMING.test(output)) test.output = append(test.output, output);
    if (!isEnding(action) || test.ending === "fail") return;
    test.ending = action;
    test.seconds = event.Elapsed;
    this.finishedTests++;
  }
}

function isEnding(action: string): action is Ending {
  return action === "pass" || action === "fail" || action === "skip";
}

/** A subtest's own name may hold slashes. */
function findParent(name: string, known: ReadonlyMap<string, TestRun>): TestRun | undefined {
  for (let end = name.lastIndexOf("/"); end > 0; end = name.lastIndexOf("/", end - 1)) {
    const parent = known.get(name.slice(0, end));
    if (parent) return parent;
  }
  return undefined;
}

/** A long log keeps its end, where the failure is, and a panic keeps its start. */
function append(text: string, more: string): string {
  const joined = text + more;
  if (joined.length <= DETAIL_CHARACTERS) return joined;
  const panic = joined.search(/^(panic|fatal error): /m);
  return panic < 0 ? joined.slice(-DETAIL_CHARACTERS) : joined.slice(panic, panic + DETAIL_CHARACTERS);
}
