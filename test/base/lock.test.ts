import fs from "node:fs";
import path from "node:path";
import { afterEach, beforeAll, describe, expect, it, vi } from "vitest";
import { Interrupted } from "../../src/base/errors.ts";
import { acquireLock, isLocked, tryLock } from "../../src/base/lock.ts";
import { tempFolder, until } from "../support/repo.ts";
import { scriptRunner } from "../support/script.ts";

let start: Awaited<ReturnType<typeof scriptRunner>>;
beforeAll(async () => {
  start = await scriptRunner("src/base/lock.ts");
});
afterEach(() => vi.restoreAllMocks());

async function holder(folder, more = "setInterval(() => {}, 1000)") {
  const running = start(`await lib.acquireLock(${JSON.stringify(folder)}); console.log("held"); ${more}`);
  await until(() => running.stdout.includes("held"));
  return running;
}

describe.each([
  ["a short path", () => path.join(tempFolder(), "lock")],
  ["a long path", () => path.join(tempFolder(), "é ".repeat(60), "x".repeat(200), "lock")],
])("a lock under %s", (_name, place) => {
  it("has one holder at a time and leaves nothing behind", async () => {
    const folder = place();
    expect([await isLocked(folder), fs.existsSync(folder)]).toEqual([false, false]);
    const locks = (await Promise.all([1, 2, 3].map(() => tryLock(folder)))).filter(Boolean);
    expect([locks.length, await isLocked(folder)]).toEqual([1, true]);
    await locks[0].release();
    expect(fs.readdirSync(path.dirname(folder))).toEqual([]);
    const next = await tryLock(folder);
    await locks[0].release();
    expect(await isLocked(folder)).toBe(true);
    await next.release();
  });

  it("stays with a paused holder, and passes to a waiter when that is killed", async () => {
    const folder = place();
    const { child } = await holder(folder);
    child.kill("SIGSTOP");
    const onWait = vi.fn();
    const waiting = acquireLock(folder, { onWait });
    await until(() => onWait.mock.calls.length);
    // More than the socket's queue holds.
    for (let probe = 0; probe < 600; probe++) expect(await tryLock(folder)).toBeUndefined();
    child.kill("SIGKILL");
    await (await waiting).release();
    expect(onWait).toHaveBeenCalledOnce();
  });

  it("keeps every increment of contending processes", async () => {
    const [folder, counter] = [place(), path.join(tempFolder(), "counter")];
    fs.writeFileSync(counter, "0");
    const code = `import fs from "node:fs"; const counter = ${JSON.stringify(counter)};
      for (let i = 0; i < 50; i++) {
        const lock = await lib.acquireLock(${JSON.stringify(folder)});
        const seen = Number(await fs.promises.readFile(counter, "utf8"));
        await fs.promises.writeFile(counter, String(seen + 1), { flag: "r+" });
        await lock.release();
      }`;
    expect(await Promise.all(Array.from({ length: 8 }, () => start(code).done))).toEqual(Array(8).fill(0));
    expect(fs.readFileSync(counter, "utf8")).toBe("400");
  });
});

describe("a lock", () => {
  it("keeps no process alive and is not inherited by a child", async () => {
    const folder = path.join(tempFolder(), "lock");
    const spawn = `const child = (await import("node:child_process")).spawn("sleep", ["600"], { stdio: "ignore" });
      child.unref(); console.log(child.pid);`;
    const running = await holder(folder, spawn);
    expect(await running.done).toBe(0);
    const locked = await isLocked(folder);
    process.kill(Number(running.stdout.split("\n")[1]));
    expect([locked, fs.readdirSync(folder).length]).toEqual([false, 1]);
  });

  it("clears what crashes and file managers left", async () => {
    const parent = tempFolder();
    for (const left of ["lock.claim-0123456789ab", "lock"]) {
      fs.mkdirSync(path.join(parent, left));
      fs.writeFileSync(path.join(parent, left, ".DS_Store"), "");
    }
    await (await tryLock(path.join(parent, "lock"))).release();
    expect(fs.readdirSync(parent)).toEqual([]);
  });

  it("stops waiting when interrupted", async () => {
    const folder = path.join(tempFolder(), "lock");
    const [lock, stop] = [await tryLock(folder), new AbortController()];
    const onWait = () => setTimeout(() => stop.abort(), 50);
    await expect(acquireLock(folder, { signal: stop.signal, onWait })).rejects.toThrow(Interrupted);
    await lock.release();
  });

  it("works under a long path without /proc", async () => {
    const { existsSync } = fs;
    vi.spyOn(fs, "existsSync").mockImplementation((file) => file !== "/proc/self/fd" && existsSync(file));
    const links = vi.spyOn(fs, "symlinkSync");
    const folder = path.join(tempFolder(), "x".repeat(200), "lock");
    const lock = await tryLock(folder);
    expect(await tryLock(folder)).toBeUndefined();
    await lock.release();
    expect(links.mock.calls.map(([, link]) => fs.lstatSync(link, { throwIfNoEntry: false }))).toEqual([
      undefined,
      undefined,
    ]);
  });

  it.each(["ENOSPC", "EACCES", "EROFS"])("reports %s as that error", async (code) => {
    for (const operation of ["mkdirSync", "renameSync"]) {
      const parent = tempFolder();
      vi.spyOn(fs, operation).mockImplementationOnce(() => {
        throw Object.assign(new Error(code), { code });
      });
      await expect(acquireLock(path.join(parent, "lock"))).rejects.toMatchObject({ code });
      expect(fs.readdirSync(parent)).toEqual([]);
    }
  });
});
