import { ChildProcess } from "node:child_process";
import { Readable } from "node:stream";

/** What Node is about to start, for `spawn`, `exec`, `execFile` and `fork` alike. */
export interface Launch {
  file: string;
  /** Starts with the program's name. */
  args: string[];
  cwd?: string;
  env: Record<string, string>;
}

type SpawnOptions = Omit<Launch, "env"> & { envPairs?: string[] };
type Spawner = { spawn(options: SpawnOptions): unknown };

/** Lets `amend` change each child that this process starts without waiting for it. */
export function interceptSpawn(amend: (launch: Launch) => void): void {
  intercept(ChildProcess.prototype as ChildProcess & Spawner, amend);
}

/** A child that `isSkipped` is not started, and seems to exit with 0 at once, having printed nothing. */
export function skipSpawn(isSkipped: (options: SpawnOptions) => boolean): void {
  const prototype = ChildProcess.prototype as ChildProcess & Spawner;
  const { spawn } = prototype;
  prototype.spawn = function (options) {
    if (!isSkipped(options)) return spawn.call(this, options);
    Object.assign(this, { stdout: Readable.from([]), stderr: Readable.from([]), exitCode: 0, _handle: null });
    setImmediate(() => this.emit("exit", 0, null));
    return 0;
  };
}

/** Like `interceptSpawn`, for `spawnSync`, `execSync` and `execFileSync`. False where Node no longer allows it. */
export function interceptSpawnSync(amend: (launch: Launch) => void): boolean {
  const { noDeprecation } = process;
  try {
    Reflect.set(process, "noDeprecation", true);
    intercept(Reflect.get(process, "binding")("spawn_sync"), amend);
    return true;
  } catch {
    return false;
  } finally {
    Reflect.set(process, "noDeprecation", noDeprecation);
  }
}

function intercept(spawner: Spawner, amend: (launch: Launch) => void): void {
  const { spawn } = spawner;
  spawner.spawn = function (options) {
    const pairs = (options.envPairs ?? []).map((pair) => pair.split(/=(.*)/s, 2));
    const launch: Launch = { ...options, env: Object.fromEntries(pairs) };
    amend(launch);
    const envPairs = Object.entries(launch.env).map((pair) => pair.join("="));
    return spawn.call(this, { ...options, file: launch.file, args: launch.args, envPairs });
  };
}
