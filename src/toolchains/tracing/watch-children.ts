import Module from "node:module";
import path from "node:path";
import threads from "node:worker_threads";
import { addOption, requireOption } from "../injection/node-options.ts";
import { interceptSpawn, interceptSpawnSync, type Launch } from "../injection/spawn.ts";
import { assessLaunch } from "./programs.ts";
import { CHILD_TRACER, type Recorder, type TraceFolders } from "./recorder.ts";
import type { Scope } from "./records.ts";
import { observeCalls } from "./watch-files.ts";

/** What a traced process tells the Node programs that it starts. */
export interface ChildOrder extends TraceFolders {
  scope: Scope;
  /** To be recorded as `done`. A worker of the runner has none: it answers for each test file instead. */
  key?: string;
}

export const CHILD_OPTION: string = requireOption(CHILD_TRACER);
// Each copy of verdict has a variable of its own, as one may be testing another.
const COPY = Buffer.from(CHILD_TRACER).reduce((hash, byte) => (hash * 31 + byte) % 1e9, 0);
export const ORDER_VARIABLE = `VERDICT_TRACE_${COPY}`;

// These are handed text, or find modules that are then loaded in the usual way.
const COMPILERS = /[/@+-](rollup|rolldown|swc|oxc|unrs|fsevents|lightningcss)\b/;
const ESBUILD = /\/@?esbuild\b/;

/** Tells the runner's own workers, from the command line of a process or the script of a thread. */
export type WorkerTest = (command: string, launch?: Launch) => boolean;

export function watchChildren(recorder: Recorder, isWorker: WorkerTest): void {
  const isUnderTest = (): boolean => recorder.isUnderTest();
  const giveUp = (reason: string): void => recorder.record({ type: "unknown", reason });
  // Under a test, esbuild may be bundling files by itself, unless it is there to compile for tsx.
  const isCompiling = (program: string): boolean =>
    ESBUILD.test(program) && (!isUnderTest() || /\btsx\b/.test(`${process.execArgv} ${process.env.NODE_OPTIONS}`));

  const onLaunch = (launch: Launch): void => {
    if (!recorder.scope || isCompiling(launch.file)) return;
    if (!isUnderTest() && isWorker(launch.args.join(" "), launch)) return;
    const { nodePrograms, paths, untraced } = recorder.quietly(() => assessLaunch(launch, recorder.folders.root));
    for (const file of paths) recorder.use("tree", file);
    if (untraced) giveUp(`it starts ${untraced}, which cannot be traced`);
    const key = recorder.newKey();
    for (let count = 0; count < nodePrograms; count++) {
      recorder.record({ type: "expect", key, reason: "it starts a Node program that left no whole trace" });
    }
    // Under Node's permission model the tracer could not load. Other programs may start Node, as git does for a hook.
    if (!launch.args.some((word) => /^--(experimental-)?permission$/.test(word))) traceChild(recorder, launch, key);
  };
  interceptSpawn(onLaunch);
  if (!interceptSpawnSync(onLaunch)) giveUp("this version of Node hides the programs that a test starts");

  threads.Worker = new Proxy(threads.Worker, {
    construct(target, args, newTarget) {
      const script = String(args[0]);
      if (!isCompiling(script) && (isUnderTest() || !isWorker(script))) giveUp("it starts a worker thread");
      return Reflect.construct(target, args, newTarget);
    },
  });
  observeCalls(process, "dlopen", (_module, file) => {
    if (COMPILERS.test(String(file))) return;
    // It stays loaded, and later test files of this process can use it unseen.
    const reason = `the native addon ${path.basename(String(file))} is loaded`;
    giveUp(reason);
    recorder.record({ type: "unknown", reason }, { process: recorder.key });
  });
  Module.syncBuiltinESMExports();
}

/** Works whatever environment the child is given, even an empty one. */
export function traceChild({ folders, scope }: Recorder, { env }: Launch, key?: string): void {
  if (!scope) return;
  env[ORDER_VARIABLE] = JSON.stringify({ ...folders, scope, key } satisfies ChildOrder);
  env.NODE_OPTIONS = addOption(env.NODE_OPTIONS, CHILD_OPTION);
}
