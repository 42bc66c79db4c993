import fs from "node:fs";
import path from "node:path";
import { groupBy, remember, unique } from "../../base/collections.ts";
import { mergeFootprints } from "../merge-footprints.ts";
import type { SuiteResult } from "../runner.ts";
import { hasTestName } from "../source/paths.ts";
import type { FileTrace, Footprint, TestTrace } from "../trace.ts";
import { buildFootprint, findUnknown } from "./footprint.ts";
import { FunctionLocator } from "./functions.ts";
import type { ProjectFiles } from "./project-files.ts";
import type { TraceRecord, Use } from "./records.ts";

/** `named` are files that the command names, which a shell may read out of the trace's sight. */
export function gatherTraces(
  records: readonly TraceRecord[],
  project: ProjectFiles,
  named: readonly string[],
): Pick<SuiteResult, "traces" | "sharedTrace"> {
  const byFile = groupBy(records, ({ scope }) => ("file" in scope ? scope.file : ""));
  const outside = byFile.get("") ?? [];
  byFile.delete("");
  const locator = new FunctionLocator(records, project);
  // What such a file uses may be cached for any other, so it counts for all.
  const inseparable = new Map([...byFile].filter(([, own]) => own.some(isTogether)));
  const shared = [...selectShared(outside, byFile), ...[...inseparable.values()].flat()];

  // mocha loads all files before it runs one, so what they do meanwhile is recorded for the process.
  const byProcess = groupBy(outside, ({ scope }) => "process" in scope && scope.process);
  const listLoading = (own: readonly TraceRecord[]): TraceRecord[] =>
    unique(own.flatMap((record) => (record.type === "group" ? record.group : []))).flatMap(
      (group) => byProcess.get(group) ?? [],
    );

  // A server that the global setup or another file of the process starts is the tests' own.
  const build = (file: string, servers: readonly TraceRecord[]): Footprint => {
    const own = byFile.get(file) ?? [];
    const modules = (inseparable.has(file) ? project.withImports([file]) : [file]).map((each) => asUse("module", each));
    const calls = inseparable.has(file) ? new Map() : locator.listCalls(own, file);
    return buildFootprint([...servers, ...modules, ...own], project, calls);
  };
  const sharedServers = shared.filter(isServer);
  const footprints = new Map<string, Footprint>();
  for (const turns of listTurns(records).filter((files) => !files.some((file) => inseparable.has(file)))) {
    const servers = [...sharedServers, ...unique(turns).flatMap((file) => byFile.get(file)?.filter(isServer) ?? [])];
    // A file may get what an earlier one loaded or cached, so it depends on all that was used until its own last turn.
    let soFar: Footprint | undefined;
    for (const [index, file] of turns.entries()) {
      if (turns.indexOf(file) === index) soFar = mergeFootprints(build(file, servers), soFar);
      if (soFar) footprints.set(file, mergeFootprints(soFar, footprints.get(file)));
    }
  }

  const traces = [...byFile].map(([file, own]): FileTrace => {
    const hasTests = own.some(({ scope }) => "tests" in scope && scope.tests.length > 0);
    return {
      file: path.relative(project.root, file),
      ...(footprints.get(file) ?? build(file, sharedServers)),
      ...(hasTests ? describeTests(file, [...own, ...listLoading(own)], locator, project) : { tests: {} }),
    };
  });
  const readByShell = named.filter((file) => !byFile.has(file)).map((file) => asUse("read", file));
  return { traces, sharedTrace: buildFootprint([...shared, ...readByShell], project, new Map()) };
}

function asUse(use: Use, file: string): TraceRecord {
  return { type: "use", use, path: file, scope: { file, tests: [] } };
}

function isTogether(record: TraceRecord): boolean {
  return record.type === "surroundings" && record.kind === "together";
}

function isServer(record: TraceRecord): boolean {
  return record.type === "surroundings" && record.kind === "listen";
}

/** For each process that runs several test files with the same modules: those files, each time that one took its turn. */
function listTurns(records: readonly TraceRecord[]): string[][] {
  const turns = records.flatMap((record) =>
    record.type === "group" && "file" in record.scope ? { group: record.group, file: record.scope.file } : [],
  );
  return [...groupBy(turns, ({ group }) => group).values()].map((own) => own.map(({ file }) => file));
}

/** What the runner and the processes that started it used, less what they only fetched for some test file. */
function selectShared(records: readonly TraceRecord[], byFile: Map<string, TraceRecord[]>): TraceRecord[] {
  const runners = new Set(records.flatMap((record) => (record.type === "runner" ? record.processes : [])));
  const served = new Set([...byFile.values()].flatMap(listModules));
  return records.filter((record) => {
    const { scope } = record;
    if (!("process" in scope) || !runners.has(scope.process)) return false;
    if (scope.isSearching) return record.type === "use" && record.use === "exists" && !hasTestName(record.path);
    if (record.type !== "use" || record.use.includes("listing") || record.use === "text") return true;
    // A module counts even if it is a test file: mocha loads all of them for each.
    if (record.use !== "module" && byFile.has(record.path)) return false;
    if (!scope.isServing) return true;
    const isLookup = record.use === "exists" || record.use === "stat";
    return isLookup ? !fs.existsSync(record.path) : !served.has(record.path);
  });
}

function listModules(records: readonly TraceRecord[]): string[] {
  return records.flatMap((record) => (record.type === "use" && record.use === "module" ? record.path : []));
}

function describeTests(
  file: string,
  records: readonly TraceRecord[],
  locator: FunctionLocator,
  project: ProjectFiles,
): Pick<FileTrace, "tests" | "setup"> {
  const modules = new Set([file, ...listModules(records)]);
  const describe = (own: readonly TraceRecord[]): TestTrace => {
    const reads = own.flatMap((record) => {
      if (record.type !== "use" || modules.has(record.path)) return [];
      if (record.use === "tree") return [record.path, ...project.listTree(record.path)];
      return record.use === "read" ? record.path : [];
    });
    const tracked = unique(reads).filter((each) => project.isTracked(each));
    return { functions: locator.locateAll(own, file), reads: tracked.map((each) => path.relative(project.root, each)) };
  };
  const byTest = new Map<string, TraceRecord[]>();
  for (const record of records) {
    const ids = "tests" in record.scope && record.scope.tests.length > 0 ? record.scope.tests : [""];
    for (const id of ids) remember(byTest, id, () => []).push(record);
  }
  const traces = [...byTest].flatMap(([id, own]) => {
    const trace = describe(own);
    // An empty list must mean that the test ran no code, and not that it could not be seen.
    const isObserved = own.some(({ type }) => type === "calls") && !findUnknown(own);
    return isObserved || trace.functions.length > 0 ? [[id, trace] as const] : [];
  });
  const { "": setup, ...tests } = Object.fromEntries(traces);
  return { tests, ...(setup && { setup }) };
}
