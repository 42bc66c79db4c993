import { ALL_VARIABLES, ANY_MODULE } from "../../toolchains/trace.ts";

/**
 * Something that a result depends on, written as its kind and then its name: `file src/cart.ts`, `variable TZ`,
 * `runtime`. A mark is a short text that changes whenever the input does.
 */
export type Input = string;

export type InputKind =
  | "verdict"
  | "settings"
  | "runtime"
  | "packages"
  | "variable"
  /** A file beyond the repository, by its absolute path; or, ending in a slash, the names in a folder there. */
  | "outside"
  /** Its content and mode, or that it is a folder, or that it is absent. */
  | "file"
  /** The names in it. */
  | "folder"
  /** All files that match. */
  | "glob"
  /** The manifests, lockfiles, mocks and conftests of a project. The root's has all links and `.gitattributes` too. */
  | "manifests"
  /** Every file that could hold a test. Its name lists further extensions. */
  | "code"
  /** The whole source tree. The input's name gives the reason why no narrower input was enough. */
  | "source";

export type Marks = Record<Input, string>;

export function input(kind: InputKind, name = ""): Input {
  return name === "" ? kind : `${kind} ${name}`;
}

export function splitInput(text: Input): [kind: InputKind, name: string] {
  const space = text.indexOf(" ");
  return (space < 0 ? [text, ""] : [text.slice(0, space), text.slice(space + 1)]) as [InputKind, string];
}

/** The names of the inputs of one kind. */
export function listNames(inputs: readonly Input[], kind: InputKind): string[] {
  return inputs.map(splitInput).flatMap(([each, name]) => (each === kind ? name : []));
}

/** The first input that is not as it was recorded. This comparison is all that decides whether a result holds. */
export function findChange(recorded: Marks, markNow: (input: Input) => string): Input | undefined {
  return Object.keys(recorded).find((each) => recorded[each] !== markNow(each));
}

export function describeChange(changed: Input): string {
  const [kind, name] = splitInput(changed);
  const phrases: Record<InputKind, string> = {
    verdict: "verdict was upgraded",
    settings: "its settings or their variables changed",
    runtime: "the runtime changed",
    packages: "the installed packages changed",
    variable: name === ALL_VARIABLES ? "it reads all variables, and one changed" : `$${name} changed`,
    outside: `${name} changed`,
    file: name.endsWith(ANY_MODULE) ? `a module named ${name} was added or removed` : `${name} changed`,
    folder: `a file was added to or removed from ${name === "." ? "the root folder" : `${name}/`}`,
    glob: `${name} changed`,
    manifests: "a lockfile, a package manifest, a link, a mock or a conftest.py changed",
    code: "code changed, which may hold a new test",
    source: `the source changed, and ${name}`,
  };
  return phrases[kind];
}
