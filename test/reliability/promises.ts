import fs from "node:fs";
import { expect } from "vitest";
import { audit, rebuild, watch } from "../../src/index.ts";
import { strictEvent } from "../support/feature.ts";
import { tempFolder, until } from "../support/repo.ts";

export function answersOf(repo) {
  return repo.events().filter(({ name }) => /^verify\.(completed|skipped|refused)$/.test(name));
}

/** The names of the events that answer a trigger. */
export function answersTo(repo, id) {
  return answersOf(repo).flatMap(({ name, payload }) => (payload.triggers?.includes(id) ? [name] : []));
}

export function request(subject = "shop/cart", gate = "feature") {
  return strictEvent("verify.requested", { gate, subject });
}

/** Appends a request, and gives its id. */
export function ask(repo, ...what) {
  const event = request(...what);
  repo.append(event);
  return event.uuid;
}

/** The audit is clean, the views match, each receipt has one event, and nothing is left for the user to clear. */
export async function expectSound(repo) {
  expect((await audit({ cwd: repo.root })).problems).toEqual([]);
  expect((await rebuild({ cwd: repo.root, check: true })).drift).toEqual([]);
  const announced = repo.events("verify.completed").map(({ uuid }) => uuid);
  expect(announced.sort()).toEqual(
    repo
      .receipts()
      .map(({ event_uuid }) => event_uuid)
      .sort(),
  );
  const litter = /\.verdict-tmp-|^\.git\/(?!verdict\/).*\.lock$|^\.git\/worktrees|^\.git\/verdict\/pending/;
  expect(fs.readdirSync(repo.root, { recursive: true }).filter((file) => litter.test(file))).toEqual([]);
}

/** Waits until no process has `mark` in its environment. Without /proc there is nothing to ask. */
export function untilNoProcessHas(mark) {
  const hasMark = (pid) => {
    try {
      return fs.readFileSync(`/proc/${pid}/environ`, "latin1").includes(mark);
    } catch {
      return false;
    }
  };
  const pids = () => (fs.existsSync("/proc/self") ? fs.readdirSync("/proc").filter((name) => /^\d+$/.test(name)) : []);
  return until(() => !pids().some(hasMark), "the processes that were left behind to end");
}

/** One catch-up of the daemon, in this process. Gives its warnings. */
export async function catchUp(repo) {
  const lines = [];
  await watch({ cwd: repo.root, once: true, onProgress: (line) => lines.push(line) });
  return lines.filter((line) => line.startsWith("Warning"));
}

/** A check that starts, then waits to be let go: the user can act while a run is under way. */
export function pausedCheck() {
  const folder = tempFolder();
  return {
    command: `touch ${folder}/started; until test -e ${folder}/go; do sleep 0.05; done`,
    started: () => until(() => fs.existsSync(`${folder}/started`), "the check"),
    letGo: () => fs.writeFileSync(`${folder}/go`, ""),
  };
}
