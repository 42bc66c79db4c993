// Running and timing programs.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const CLI = fileURLToPath(new URL("../dist/verdict.js", import.meta.url));
export const scratch = process.env.BENCH_FOLDER ?? fs.mkdtempSync(path.join(os.tmpdir(), "verdict-bench-"));

// A bare environment: NODE_EXTRA_CA_CERTS alone would double the baseline, and flatter every ratio.
export const env = {
  PATH: process.env.PATH,
  HOME: path.join(scratch, "home"),
  GIT_CONFIG_NOSYSTEM: "1",
  ...Object.fromEntries(
    ["AUTHOR", "COMMITTER"].flatMap((role) => [
      [`GIT_${role}_NAME`, "Bench"],
      [`GIT_${role}_EMAIL`, "bench@example.com"],
    ]),
  ),
};

export function run(cwd, [program, ...args], { input, keep = true, userEnvironment = false, variables } = {}) {
  const stdio = [input === undefined ? "ignore" : "pipe", keep ? "pipe" : "ignore", "pipe"];
  const result = spawnSync(program, args, {
    cwd,
    env: { ...(userEnvironment ? process.env : env), ...variables },
    input,
    stdio,
    maxBuffer: 2 ** 30,
    encoding: "utf8",
  });
  if (result.status !== 0)
    throw new Error(`${program} ${args.join(" ")} failed: ${result.error ?? result.stderr}${result.stdout ?? ""}`);
  return result.stdout?.trim();
}

export const verdict = (...args) => [process.execPath, CLI, ...args];

export function median(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

/** The user and system time of all child processes that have ended. Linux counts it in hundredths of a second. */
function childrenCpu() {
  const fields = fs.readFileSync("/proc/self/stat", "utf8").split(") ").at(-1).split(" ");
  return (Number(fields[13]) + Number(fields[14])) * 10;
}

/** Runs a program, and gives its output with its wall and CPU time in milliseconds. */
export function timed(cwd, argv, options) {
  const [cpu, started] = [childrenCpu(), performance.now()];
  const output = run(cwd, argv, options);
  return { wall: performance.now() - started, cpu: childrenCpu() - cpu, output };
}

export const medianTime = (times) => ({
  wall: median(times.map(({ wall }) => wall)),
  cpu: median(times.map(({ cpu }) => cpu)),
});

/** The time of one `node -e 0`. */
export function startUp() {
  const times = Array.from({ length: 11 }, () => timed(scratch, [process.execPath, "-e", "0"]));
  return { wall: medianTime(times).wall, cpu: times.reduce((sum, { cpu }) => sum + cpu, 0) / times.length };
}

const duration = (ms) => (ms >= 2000 ? `${(ms / 1000).toFixed(1)} s` : `${Math.round(ms)} ms`);
export const describeTime = ({ wall, cpu }) => `${duration(wall)} (CPU ${duration(cpu)})`;

/** A row that sets a time beside its baseline. `most` is the longest wall time that meets the target. */
export function compare(work, time, baselineName, baseline, target, most) {
  return {
    work,
    measured: describeTime(time),
    baseline: `${baselineName}: ${describeTime(baseline)}`,
    result: `${(time.wall / baseline.wall).toFixed(2)}× (CPU ${(time.cpu / baseline.cpu).toFixed(2)}×)`,
    ...(target && { target: `${target}: ${duration(most)}`, met: time.wall <= most }),
  };
}
