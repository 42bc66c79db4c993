// Runs in the `go` shim. Go counts coverage for a whole process, so each test is run once more by itself.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { groupBy } from "../../base/collections.ts";
import { escapeRegExp } from "../../base/text.ts";
import { listFlags, type TestArguments } from "./arguments.ts";
import { type ListedPackage, runGo } from "./listing.ts";
import type { TracedPackage } from "./request.ts";

const COVERED_BLOCK = /^(.+)\/([^/]+\.go):(\d+)\.\d+,\S+ \d+ [1-9]\d*$/gm;
/** By itself, a test may wait for ever for what another one starts. */
const TIME_LIMIT = "30s";

/** A test that does not pass by itself is left out, as is every test of a package that cannot be built this way. */
export async function coverEachTest(
  { importPath, folder, sources }: ListedPackage,
  names: readonly string[],
  given: TestArguments,
  scratch: string,
): Promise<TracedPackage["covered"]> {
  const binary = path.join(scratch, `${process.pid}.test`);
  const profile = `${binary}.cover`;
  const folders = new Map(sources.map((source) => [source.importPath, source.folder]));
  const coverage = ["-vet=off", `-coverpkg=${[...folders.keys()].join(",")}`];
  try {
    await runGo(["test", ...listFlags(given), "-c", "-o", binary, ...coverage, importPath]);
  } catch {
    return undefined;
  }
  const covered: TracedPackage["covered"] = {};
  const isShort = given.flags.get("short") ?? false;
  const flags = [`-test.coverprofile=${profile}`, `-test.short=${isShort}`, `-test.timeout=${TIME_LIMIT}`];
  for (const [name, passed] of groupBy(names, (each) => each.split("/")[0] ?? each)) {
    // Of a test that failed, only the subtests that passed are run.
    const outermost = passed.filter((each) => !passed.some((other) => each.startsWith(`${other}/`)));
    const pattern = outermost.map((each) => `^${escapeRegExp(each).replaceAll("/", "$/^")}$`).join("|");
    fs.rmSync(profile, { force: true });
    const { status } = spawnSync(binary, [`-test.run=${pattern}`, ...flags], { cwd: folder, stdio: "ignore" });
    if (status !== 0 || !fs.existsSync(profile)) continue;
    const blocks = [...fs.readFileSync(profile, "utf8").matchAll(COVERED_BLOCK)];
    covered[name] = blocks.map(([, owner = "", file = "", line]) => [
      path.join(folders.get(owner) ?? owner, file),
      Number(line),
    ]);
  }
  return covered;
}
