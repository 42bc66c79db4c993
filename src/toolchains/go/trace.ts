import fs from "node:fs";
import path from "node:path";
import { groupBy, remember, unique } from "../../base/collections.ts";
import { isInside, listFolder, readIfPresent } from "../../base/files.ts";
import { escapeRegExp } from "../../base/text.ts";
import { commandInputs, foldersUp } from "../command-inputs.ts";
import { injectedFile } from "../injection/files.ts";
import { NESTING, type TestResult } from "../result.ts";
import type { RunRequest, SuiteCheckout, SuiteResult } from "../runner.ts";
import type { FileTrace, Footprint, FunctionRef } from "../trace.ts";
import { describeSurroundings, isSurroundings } from "../tracing/surroundings.ts";
import { isGoTestFile } from "./packages.ts";
import type { SourcePackage, TracedPackage, TraceRequest } from "./request.ts";

interface Access {
  kind: string;
  name: string;
}

const MANIFESTS = ["go.mod", "go.sum", "go.work", "go.work.sum", "vendor/modules.txt"];
const COMPILED = /\.(go|s|h|syso)$/;
const FUNCTION = /^func\s*(?:\([^)]*\)\s*)?([\p{L}\p{N}_]+)/u;

export function prepareTrace(
  { scratch }: SuiteCheckout,
  root: string,
  { functions = false }: RunRequest,
): TraceRequest {
  const [accesses, packages] = [path.join(scratch, "accesses"), path.join(scratch, "packages.jsonl")];
  for (const file of [accesses, packages]) fs.writeFileSync(file, "");
  const wanted = typeof functions === "object" ? functions.map((file) => path.join(root, file)) : functions;
  return { probe: injectedFile("go/probe.go"), accesses, packages, functions: wanted };
}

/** The test files of a package are built into one program and share its state, so they share its footprint. */
export async function readTraces(
  checkout: SuiteCheckout,
  request: TraceRequest,
  tests: readonly TestResult[],
): Promise<Pick<SuiteResult, "traces" | "sharedTrace">> {
  const root = fs.realpathSync(checkout.workspace.folder);
  const lines = fs.readFileSync(request.packages, "utf8").split("\n").slice(0, -1);
  const packages = groupBy(
    lines.map((line): TracedPackage => JSON.parse(line)),
    ({ folder }) => folder,
  );
  const accesses = readAccesses(request.accesses);
  const findFunction = functionFinder(root);
  const footprints = new Map<string, ReturnType<typeof findFootprint>>();

  const traces = [...groupBy(tests, ({ file }) => file)].flatMap(([file, own]): FileTrace[] => {
    const folder = path.dirname(path.join(root, file));
    const runs = packages.get(folder);
    if (!file || !runs) return [];
    const { reads, ...footprint } = remember(footprints, folder, () =>
      findFootprint(root, runs, accesses.get(folder) ?? []),
    );
    const observed = own.flatMap(({ id, title }) => {
      const blocks = runs.map(({ covered }) => covered?.[title.split(NESTING)[0] ?? ""]).findLast(Boolean);
      const functions = unique(blocks?.flatMap(([source, line]) => findFunction(source, line) ?? []) ?? []);
      return blocks ? [[id, { functions, reads }] as const] : [];
    });
    return [{ file, ...footprint, tests: Object.fromEntries(observed) }];
  });
  return { traces, sharedTrace: { paths: await commandInputs(checkout, MANIFESTS), folders: [] } };
}

function readAccesses(file: string): Map<string, Access[]> {
  const fields = fs.readFileSync(file, "utf8").split("\0");
  const accesses = new Map<string, Access[]>();
  const seen = new Set<string>();
  for (let index = 0; index + 3 < fields.length; index += 3) {
    const record = fields.slice(index, index + 3);
    const [folder = "", kind = "", name = ""] = record;
    if (seen.has(record.join("\0"))) continue;
    seen.add(record.join("\0"));
    remember(accesses, folder, () => []).push({ kind, name });
  }
  return accesses;
}

function findFootprint(
  root: string,
  runs: readonly TracedPackage[],
  accesses: readonly Access[],
): Footprint & { reads: string[] } {
  const sources = runs.flatMap((run) =>
    run.sources.map((source) => findSourceFiles(source, source.folder === run.folder)),
  );
  const embedded = runs.flatMap((run) => run.sources.flatMap(findEmbedded));
  const listFiles = (...kinds: string[]): string[] =>
    accesses.flatMap(({ kind, name }) => (kinds.includes(kind) ? path.resolve(name) : []));
  const opened = listFiles("open");
  const used = [...sources.flat(), ...embedded, ...listFiles("open", "stat", "start")];
  const listed = [...runs.flatMap((run) => run.sources.map(({ folder }) => folder)), ...embedded, ...opened];
  const relative = (files: readonly string[]): string[] => {
    const inside = unique(files)
      .flatMap((file) => [file, resolveLinks(file)])
      .filter((file) => isInside(root, file));
    return unique(inside.map((file) => path.relative(root, file) || ".")).sort();
  };
  const folders = relative(listed.filter(isFolder));
  const packageFolders = relative(runs.flatMap((run) => run.sources.map(({ folder }) => folder)));
  const manifests = unique(packageFolders.flatMap(foldersUp)).map((folder) => path.join(folder, "go.mod"));
  const reads = relative([...embedded, ...opened].filter((file) => !isFolder(file)));
  const unknown = findUnknown(runs, accesses);
  const outside = [...used, ...listed.filter(isFolder).map((folder) => path.join(folder, "/"))]
    .filter((file) => !isInside(root, resolveLinks(file)))
    .map((name) => ({ kind: "outside" as const, name }));
  const surroundings = describeSurroundings([...accesses.filter(isSurroundings), ...outside]);
  return {
    paths: unique([...relative(used), ...manifests]),
    folders,
    // Go does not say what a file is opened for.
    writes: relative(opened.filter((file) => !isFolder(file))),
    reads,
    ...surroundings,
    ...(unknown && { unknown }),
  };
}

function findUnknown(runs: readonly TracedPackage[], accesses: readonly Access[]): string | undefined {
  const child = accesses.find(({ kind }) => kind === "exec");
  if (child) return `it starts ${path.basename(child.name)}, which cannot be traced`;
  const native = runs.flatMap(({ sources }) => sources).find(({ usesC }) => usesC);
  if (native) return `${native.importPath} holds C code, which cannot be traced`;
  return (
    runs.find(({ unknown }) => unknown)?.unknown ?? (accesses.length === 0 ? "the probe did not start" : undefined)
  );
}

/** Files that a build tag leaves out count too, since an edit can bring them in. */
function findSourceFiles({ folder }: SourcePackage, isTested: boolean): string[] {
  const names = listFolder(folder).map(({ name }) => name);
  return names
    .filter((name) => COMPILED.test(name) && (isTested || !isGoTestFile(name)))
    .map((name) => path.join(folder, name));
}

/** The files that a package embeds, and the folders in which a new file could be embedded too. */
function findEmbedded({ folder, embeds }: SourcePackage): string[] {
  const walk = (current: string, [segment, ...rest]: readonly string[]): string[] => {
    if (!isFolder(current)) return [current];
    const glob = escapeRegExp(segment ?? "*").replace(/\\\[.*\\\]|\\[*?]/g, ".*");
    const names = listFolder(current).map(({ name }) => name);
    const matches = names.filter((name) => new RegExp(`^${glob}$`).test(name));
    return [current, ...matches.flatMap((name) => walk(path.join(current, name), rest))];
  };
  return embeds.flatMap((pattern) => walk(folder, pattern.replace(/^all:/, "").split("/")));
}

/** Finds the function around a line. One object stands for each function. */
function functionFinder(root: string): (file: string, line: number) => FunctionRef | undefined {
  const functions = new Map<string, FunctionRef[]>();
  const read = (file: string): FunctionRef[] =>
    (readIfPresent(file) ?? "").split("\n").flatMap((text, index) => {
      const name = FUNCTION.exec(text)?.[1];
      return name ? { file: path.relative(root, file), line: index + 1, name } : [];
    });
  return (file, line) => remember(functions, file, () => read(file)).findLast((each) => each.line <= line);
}

// A test may have asked for any path, such as one that is too long or that it may not read.
function isFolder(file: string): boolean {
  return fs.existsSync(file) && fs.statSync(file).isDirectory();
}

function resolveLinks(file: string): string {
  return fs.existsSync(file) ? fs.realpathSync(file) : file;
}
