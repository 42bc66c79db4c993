// Runs in the `go` shim.
import { execFile } from "node:child_process";
import fs from "node:fs";
import { promisify } from "node:util";
import { isInside } from "../../base/files.ts";
import { listFlags, type TestArguments } from "./arguments.ts";
import type { SourcePackage, TracedPackage } from "./request.ts";

export interface ListedPackage extends TracedPackage {
  importPath: string;
}

const FIELDS = [
  ".ImportPath",
  ".Dir",
  'join .Deps "\\x01"',
  'join .EmbedPatterns "\\x01"',
  'join .TestEmbedPatterns "\\x01"',
  'join .XTestEmbedPatterns "\\x01"',
  'join .CgoFiles ""',
];
const FORMAT = `-f={{if not .Standard}}${FIELDS.map((field) => `{{${field}}}`).join("\t")}{{end}}`;

export async function runGo(args: readonly string[]): Promise<string> {
  const { stdout } = await promisify(execFile)("go", args, { maxBuffer: Number.POSITIVE_INFINITY });
  return stdout;
}

/** The packages that have tests, each with the packages of the repository that its test binary is built from. */
export async function listTested(
  given: TestArguments,
  packages: readonly string[],
  root: string,
): Promise<ListedPackage[]> {
  const output = await runGo(["list", ...listFlags(given), "-e", "-deps", "-test", FORMAT, ...packages]);
  const rows = output.split("\n").map((line) => line.split("\t"));
  const sources = new Map<string, SourcePackage & { testEmbeds: string[] }>();
  for (const [name = "", written, , embeds, testEmbeds, externalEmbeds, cFiles] of rows) {
    const folder = written && fs.realpathSync(written);
    // The module cache, whose folders are named for a version, never changes. A replaced module elsewhere may.
    if (!folder || (!isInside(root, folder) && folder.includes("@v")) || name.endsWith(".test")) continue;
    // "a [b.test]" is the package a, as built for the tests of b.
    const importPath = name.split(" ")[0] ?? name;
    const forTests = [...splitList(testEmbeds), ...splitList(externalEmbeds)];
    sources.set(name, { importPath, folder, embeds: splitList(embeds), testEmbeds: forTests, usesC: Boolean(cFiles) });
  }
  return rows.flatMap(([name = "", , dependencies]) => {
    const own = name.endsWith(".test") ? sources.get(name.slice(0, -".test".length)) : undefined;
    if (!own) return [];
    const imported = splitList(dependencies).flatMap((each) => sources.get(each) ?? []);
    const others = imported.filter(({ folder }) => folder !== own.folder);
    const tested = { ...own, embeds: [...own.embeds, ...own.testEmbeds] };
    return { importPath: own.importPath, folder: own.folder, sources: [tested, ...others] };
  });
}

function splitList(joined = ""): string[] {
  return joined.split("\x01").filter(Boolean);
}
