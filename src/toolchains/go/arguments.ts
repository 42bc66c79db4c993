/** The arguments of `go test`, in the three parts that it reads: flags, packages, and more flags. */
export interface TestArguments {
  before: string[];
  packages: string[];
  after: string[];
  /** By name, without dashes or `test.`. A switch has the value "true". */
  flags: Map<string, string>;
}

const SWITCHES = new Set(
  `a artifacts asan benchmem buildvcs c cover failfast fullpath h help i json linkshared modcacherw msan n race short
  trimpath v work x`.split(/\s+/),
);
/** The flags that decide which files make up a package. */
const BUILD_FLAGS = ["asan", "mod", "modfile", "msan", "overlay", "race", "tags"];

export function parseArguments(words: readonly string[]): TestArguments {
  const parsed: TestArguments = { before: [], packages: [], after: [], flags: new Map() };
  for (let index = 0; index < words.length; index++) {
    const word = words[index] ?? "";
    const flag = /^--?(?:test\.)?([^=]*)(?:=(.*))?$/s.exec(word);
    if (!flag) {
      (parsed.after.length > 0 ? parsed.after : parsed.packages).push(word);
      continue;
    }
    const [, name = "", value] = flag;
    const endsFlags = name === "args" || name === "";
    const part = endsFlags || parsed.packages.length + parsed.after.length > 0 ? parsed.after : parsed.before;
    const takesNext = value === undefined && !endsFlags && !SWITCHES.has(name) && !/^-/.test(words[index + 1] ?? "-");
    const next = takesNext ? words[++index] : undefined;
    part.push(word, ...(next === undefined ? [] : [next]));
    parsed.flags.set(name, value ?? next ?? "true");
  }
  return parsed;
}

/** Go wants `-C` before any other flag. */
export function folderFlag({ flags }: TestArguments): string[] {
  return flags.has("C") ? [`-C=${flags.get("C")}`] : [];
}

/** The flags under which `go list` sees the same files as the test run. */
export function listFlags(parsed: TestArguments): string[] {
  const given = BUILD_FLAGS.filter((name) => parsed.flags.has(name));
  return [...folderFlag(parsed), ...given.map((name) => `-${name}=${parsed.flags.get(name)}`)];
}
