// Running and timing programs.
import { spawn, spawnSync } from "node:child_process";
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

export function run(cwd, [program, ...args], { input, keep = true, userEnvironment = false } = {}) {
  const stdio = [input === undefined ? "ignore" : "pipe", keep ? "pipe" : "ignore", "pipe"];
  const result = spawnSync(program, args, {
    cwd,
    env: userEnvironment ? process.env : env,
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
export const BARE_NODE = [process.execPath, "-e", "0"];

export function median(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

/** The median of each figure that `measure` gives. */
export function medians(rounds, measure) {
  const results = Array.from({ length: rounds }, measure);
  return Object.fromEntries(Object.keys(results[0]).map((key) => [key, median(results.map((each) => each[key]))]));
}

export function timed(cwd, argv, options) {
  const started = performance.now();
  run(cwd, argv, { keep: false, ...options });
  return performance.now() - started;
}

/** The median milliseconds of each job. They take turns, so that a busy moment falls on all alike. */
export function race(rounds, jobs) {
  const times = jobs.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, { cwd = scratch, argv, input, before }] of jobs.entries()) {
      before?.();
      times[index].push(timed(cwd, argv, { input }));
    }
  }
  return times.map(median);
}

/** One run of the command, with its peak resident memory. */
export function measured(cwd, ...args) {
  const [preload, result] = [path.join(scratch, "peak.cjs"), path.join(scratch, "peak")];
  const peak = `/VmHWM:\\s+(\\d+)/.exec(fs.readFileSync("/proc/self/status", "utf8"))[1]`;
  fs.writeFileSync(
    preload,
    `const fs = require("fs"); process.on("exit", () => fs.writeFileSync(${JSON.stringify(result)}, ${peak}));`,
  );
  const ms = timed(cwd, [process.execPath, "--require", preload, CLI, ...args]);
  return { ms, mb: Number(fs.readFileSync(result, "utf8")) / 1024 };
}

/** Runs `work` beside a daemon that has caught up. */
export async function withDaemon(cwd, work) {
  const daemon = spawn(process.execPath, [CLI, "watch"], { cwd, env, stdio: ["ignore", "ignore", "pipe"] });
  const ended = new Promise((resolve) => daemon.on("exit", resolve));
  await new Promise((resolve, reject) => {
    daemon.stderr.on("data", (chunk) => String(chunk).includes("Watching") && resolve());
    ended.then(() => reject(new Error("The daemon ended early")));
  });
  try {
    return await work(daemon.pid);
  } finally {
    daemon.kill();
    await ended;
  }
}

const UNITS = { ms: (value) => (value >= 2000 ? `${(value / 1000).toFixed(1)} s` : `${Math.round(value)} ms`) };

/** A result that is a ratio of two times. */
export function ratio(work, ms, baseline, baselineMs, most) {
  const value = ms / baselineMs;
  const isFaster = most !== undefined && most < 1;
  const times = (factor) => (isFaster ? `${(1 / factor).toFixed(1)}× faster` : `${factor.toFixed(2)}×`);
  const target = most === undefined ? "" : isFaster ? `${Math.round(1 / most)}× faster` : `at most ${most}×`;
  return {
    work,
    measured: UNITS.ms(ms),
    baseline: `${baseline}: ${UNITS.ms(baselineMs)}`,
    result: times(value),
    target,
    met: most === undefined ? undefined : value <= most,
  };
}

/** A result that is a quantity with a ceiling. */
export function amount(work, value, unit, most) {
  const result = `${Number(value.toFixed(2))}${unit}`;
  return {
    work,
    measured: result,
    baseline: "",
    result: "",
    target: most === undefined ? "" : `at most ${most}${unit}`,
    met: most === undefined ? undefined : value <= most,
  };
}
