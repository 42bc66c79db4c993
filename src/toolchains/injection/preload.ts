// For a preload, which runs in every Node process between the project's command and its test runner.
import Module from "node:module";
import { addOption, removeFolder, requireOption, SHIM_VARIABLE } from "./node-options.ts";
import { interceptSpawn } from "./spawn.ts";

const shims = process.env[SHIM_VARIABLE] ?? "";
const option = requireOption(`${shims}/bootstrap.cjs`);
let isPassedOn = false;

/** Keeps the preload in this process's children: package managers put their own `node` first, or set NODE_OPTIONS. */
export function passPreloadOn(): void {
  isPassedOn = true;
  process.env.PATH = `${shims}:${removeFolder(process.env.PATH, shims)}`;
  interceptSpawn(({ env }) => {
    if (!isPassedOn) return;
    env.NODE_OPTIONS = addOption(env.NODE_OPTIONS, option);
    if (env.PATH) env.PATH = `${shims}:${removeFolder(env.PATH, shims)}`;
  });
}

/** Call it in the runner's own process, so that a runner which a test starts does not report into this run. */
export function stopPreload(): void {
  isPassedOn = false;
  const { env } = process;
  env.PATH = removeFolder(env.PATH, shims);
  env.NODE_OPTIONS = env.NODE_OPTIONS?.replace(option, "").trim() ?? "";
  if (!env.NODE_OPTIONS) delete env.NODE_OPTIONS;
  delete env[SHIM_VARIABLE];
}

/** Has `around` load each CommonJS file whose path matches. */
export function aroundModuleLoad(file: RegExp, around: (load: () => void, module: Module, file: string) => void): void {
  const prototype = Module.prototype as Module & { load(file: string): void };
  const { load } = prototype;
  prototype.load = function (filename) {
    if (file.test(filename)) around(() => load.call(this, filename), this, filename);
    else load.call(this, filename);
  };
}

/** Calls `amend` with the exports of each CommonJS file whose path matches, before the code that asked gets them. */
export function onModuleLoad<Exports>(file: RegExp, amend: (exports: Exports, file: string) => void): void {
  aroundModuleLoad(file, (load, module, filename) => {
    load();
    amend(module.exports, filename);
  });
}
