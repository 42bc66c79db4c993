import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { runProcess } from "../../../src/base/process.ts";
import { parseService } from "../../../src/execution/sandbox/access.ts";
import { confineOnLinux } from "../../../src/execution/sandbox/linux.ts";
import { probe } from "../../../src/execution/sandbox/probe.ts";
import { Sandbox } from "../../../src/execution/sandbox/sandbox.ts";
import { tempFolder } from "../../support/repo.ts";
import { canaries, lacksSandbox, mockServer } from "./support.ts";

function run(command, { folder = tempFolder(), inPlace = false, services = [], env, timeoutMs = 60_000 } = {}) {
  const shell = new Sandbox(confineOnLinux, services.map(parseService)).shellIn({ folder, inPlace });
  return shell(command, { cwd: folder, env: { ...process.env, ...env }, timeoutMs });
}

/** A command that prints "reached" or "blocked". */
const request = (target) =>
  `node -e 'require("http").get(${JSON.stringify(target)}, (r) => { console.log("reached"); r.destroy(); }).on("error", () => console.log("blocked"))'`;

describe.skipIf(lacksSandbox)("a confined command", () => {
  it("changes only its checkout, whatever links lead out of it", async () => {
    const { folder: outside, lost } = canaries(["plain", "linked", "package", "objects/pack", "home/settings"]);
    const folder = path.join(tempFolder(), "a name, with: 'signs' \\ #1");
    for (const inner of ["node_modules", ".git"]) fs.mkdirSync(path.join(folder, inner), { recursive: true });
    fs.symlinkSync(path.join(outside, "linked"), path.join(folder, "link"));
    fs.linkSync(path.join(outside, "package"), path.join(folder, "node_modules/package"));
    const shared = `/dev/shm/${path.basename(outside)}`;
    const writes = ['"$OUTSIDE/plain"', "link", "node_modules/package", ".git/config", "~/settings", shared, "kept"];
    const command = `set -e; for file in ${writes.join(" ")}; do echo changed >"$file"; cat "$file"; done; rm -r "$OUTSIDE/objects"`;
    const { output, exitCode } = await run(command, { folder, env: { OUTSIDE: outside, HOME: `${outside}/home` } });
    expect([output, exitCode]).toEqual(["changed\n".repeat(writes.length), 0]);
    expect(lost()).toEqual([]);
    const remains = [shared, `${folder}/.git/config`, `${folder}/kept`].map((file) => fs.existsSync(file));
    expect(remains).toEqual([false, false, true]);
  });

  it("builds code among the installed packages, and does not change the store that they are linked from", async () => {
    const { folder: store, lost } = canaries(["package"]);
    const folder = tempFolder();
    for (const inner of ["node_modules", "web/node_modules"])
      fs.mkdirSync(path.join(folder, inner), { recursive: true });
    fs.linkSync(path.join(store, "package"), path.join(folder, "web/node_modules/package"));
    const dependencyFolders = ["node_modules", "web/node_modules"];
    const checkout = { folder, inPlace: false, dependencyFolders, generatedFolders: ["web/node_modules/.client"] };
    const made = ["node_modules/made", "web/node_modules/.client/made"];
    const command = `echo changed | tee web/node_modules/package ${made.join(" ")}`;
    const options = { cwd: folder, env: process.env, timeoutMs: 60_000 };
    expect((await new Sandbox(confineOnLinux).buildShellIn(checkout)(command, options)).exitCode).toBe(0);
    expect([lost(), made.filter((file) => fs.existsSync(path.join(folder, file)))]).toEqual([[], made]);
  });

  it("keeps what it adds to Go's build cache for the next confined command, and for no other", async () => {
    const { folder: cache, lost } = canaries(["trusted", "other"]);
    const folder = tempFolder();
    const shell = new Sandbox(confineOnLinux).shellIn({
      folder,
      inPlace: false,
      confinedCache: `${tempFolder()}/a, b`,
    });
    const options = { cwd: folder, env: { ...process.env, GOCACHE: cache }, timeoutMs: 60_000 };
    expect((await shell('cd "$GOCACHE"; echo changed | tee trusted new; exit 3', options)).exitCode).toBe(3);
    expect((await shell('cd "$GOCACHE"; cat trusted new other', options)).stdout).toBe("changed\nchanged\ncanary");
    expect([lost(), fs.readdirSync(cache)]).toEqual([[], ["other", "trusted"]]);
  });

  it("does not change the working tree that it runs in", async () => {
    const { folder, lost } = canaries(["work"]);
    expect((await run("rm work", { folder, inPlace: true })).exitCode).toBe(0);
    expect(lost()).toEqual([]);
  });

  it("reaches only the servers that are named", async () => {
    const [named, other] = [await mockServer(), await mockServer()];
    const [namedSocket, otherSocket] = [`${tempFolder()}/s`, `${tempFolder()}/s`];
    await Promise.all([mockServer(namedSocket), mockServer(otherSocket)]);
    const targets = [
      { host: "localhost", port: named.port },
      { socketPath: namedSocket },
      { host: "127.0.0.1", port: other.port },
      { socketPath: otherSocket },
    ];
    const { output } = await run(targets.map(request).join("; "), { services: [named.port, namedSocket] });
    expect(output).toBe("reached\nreached\nblocked\nblocked\n");
  });

  it("cannot signal a process outside, and leaves none behind", async () => {
    const bystander = spawn("sleep", ["60"]);
    onTestFinished(() => bystander.kill());
    const folder = tempFolder();
    const late = "setsid sh -c 'sleep 0.3; touch late' >/dev/null 2>&1 &";
    const { stdout } = await run(`${late} kill -0 ${bystander.pid} || echo unseen`, { folder });
    await new Promise((resolve) => setTimeout(resolve, 800));
    expect([stdout, fs.readdirSync(folder)]).toEqual(["unseen\n", []]);
  });

  it("keeps the user's id, variables and exit code, and stops at its time limit", async () => {
    const { stdout, exitCode } = await run('echo "$(id -u) $PATH $line $unshare"; exit 7', {
      env: { line: "a", unshare: "b" },
    });
    expect([stdout, exitCode]).toEqual([`${process.getuid()} ${process.env.PATH} a b\n`, 7]);
    expect((await run("sleep 60", { timeoutMs: 1_000 })).ending).toBe("timeout");
  });
});

describe("the probe", () => {
  it("refuses a sandbox that lets a write through", async () => {
    expect(await probe(runProcess)).toBe("it let a write through");
  });

  it("refuses one that stops only writes", async () => {
    const stopsWrites = ([node, flag, program, _canary, ...servers], options) =>
      runProcess([node, flag, program, "elsewhere", ...servers], options);
    expect(await probe(stopsWrites)).toBe("it let TCP and Unix connections through");
  });

  it("refuses one that runs nothing", async () => {
    expect(await probe((_argv, options) => runProcess(["true"], options))).toBe("a program cannot work in it");
  });
});
