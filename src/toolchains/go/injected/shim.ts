// Stands in for `go test`: runs it with -json, keeps the events for verdict, and prints what the caller asked for.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { remember } from "../../../base/collections.ts";
import { listFlags, parseArguments, type TestArguments } from "../arguments.ts";
import { type GoEvent, parseEvent, splitLines } from "../events.ts";
import { textPrinter } from "../printer.ts";
import type { ShimRequest } from "../request.ts";
import { startTracing } from "../tracing.ts";

const RUNS_NO_TESTS = ["c", "h", "help", "list", "n"];

const [requestFile = "", ...words] = process.argv.slice(2);
const request: ShimRequest = JSON.parse(fs.readFileSync(requestFile, "utf8"));
const events = fs.openSync(request.events, "a");
/** The tests and subtests that passed, by import path. */
const passed = new Map<string, string[]>();

main().then((exitCode) => {
  process.exitCode = exitCode;
});

async function main(): Promise<number> {
  // `go -C folder test` and `go test -C folder` mean the same.
  const subcommand = words.indexOf("test", words[0] === "-C" ? 2 : 0);
  const given = parseArguments(words.toSpliced(subcommand, 1));
  const flags = new Map([...parseArguments(process.env.GOFLAGS?.split(/\s+/) ?? []).flags, ...given.flags]);
  if (RUNS_NO_TESTS.some((name) => flags.has(name))) return spawnSync("go", words, { stdio: "inherit" }).status ?? 1;

  record({ Action: "filter", Filter: { run: flags.get("run"), skip: flags.get("skip") } });
  const packages = selectPackages(given);
  if (!packages) return 0;
  const added = ["-json"];
  if (!flags.has("count")) added.push("-count=1");
  if (request.pattern && !flags.has("run")) added.push(`-run=${request.pattern}`);
  if (request.builds) added.push(...listProofFlags(request.builds, packages));
  const tracing = request.trace && (await startTracing(request.trace, { root: request.root, given, flags, packages }));
  const args = ["test", ...given.before, ...added, ...(tracing?.flags ?? []), ...packages, ...given.after];
  const exitCode = await runTests(args, flags, tracing?.env);
  await tracing?.finish(passed);
  return exitCode;
}

/**
 * A server's work can be told to belong to a test only while no other test runs. Go links no test binary again while
 * the one that `-o` names is up to date, and takes that flag for one package.
 */
function listProofFlags(builds: string, packages: readonly string[]): string[] {
  const [name = ""] = packages;
  const isOnePackage = packages.length === 1 && !name.includes("...");
  return [
    "-vet=off",
    "-parallel=1",
    ...(isOnePackage ? [`-o=${builds}/${name.replace(/\W/g, "-").slice(-200)}.test`] : []),
  ];
}

/** The requested ones among the packages that the command names; undefined if there are none. */
function selectPackages(given: TestArguments): string[] | undefined {
  const { folders } = request;
  if (!folders || given.packages.some((word) => word.endsWith(".go"))) return given.packages;
  const format = "-f={{.ImportPath}}\t{{.Dir}}";
  const listed = spawnSync("go", ["list", ...listFlags(given), "-e", "-find", format, ...given.packages]);
  if (listed.status !== 0) return given.packages;
  const rows = listed.stdout
    .toString()
    .split("\n")
    .map((line) => line.split("\t"));
  const selected = rows.flatMap(([importPath = "", folder]) =>
    folder && folders.includes(fs.realpathSync(folder)) ? importPath : [],
  );
  return selected.length > 0 ? selected : undefined;
}

async function runTests(args: string[], flags: ReadonlyMap<string, string>, env = {}): Promise<number> {
  const print = flags.get("json") === "true" ? undefined : textPrinter(flags.has("v"));
  const child = spawn("go", args, { env: { ...process.env, ...env }, stdio: ["inherit", "pipe", "inherit"] });
  child.on("error", (error) => {
    console.error(`go could not start: ${error.message}`);
    process.exit(127);
  });
  const onLine = (line: string): void => {
    const event = parseEvent(line);
    if (event) record(event);
    process.stdout.write(print && event && line.startsWith("{") ? print(event) : `${line}\n`);
  };
  child.stdout.on("data", splitLines(onLine));
  const [exitCode] = await once(child, "close");
  return exitCode ?? 1;
}

function record(event: GoEvent): void {
  const { Action: action, Package: importPath = "", Test: name } = event;
  if (action === "pass" && name) remember(passed, importPath, () => []).push(name);
  fs.writeSync(events, `${JSON.stringify(event)}\n`);
}
