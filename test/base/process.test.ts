import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { CappedOutput } from "../../src/base/capped-output.ts";
import { Interrupted } from "../../src/base/errors.ts";
import { runProcess, runShell } from "../../src/base/process.ts";
import { writeScript } from "../../src/toolchains/injection/shims.ts";
import { tempFolder, until } from "../support/repo.ts";
import { scriptRunner } from "../support/script.ts";

// Longer than a test may take, so that waiting for any of these fails the test.
const HOUR = 3_600_000;
const OPTIONS = { cwd: "/", env: { PATH: process.env.PATH }, timeoutMs: HOUR };
const run = (command, options = {}) => runShell(command, { ...OPTIONS, ...options });
const isAlive = (pid) =>
  /^[^Z]/.test(spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).stdout.trim());
const pidsIn = (text) => text.trim().split(/\s+/).map(Number);
const allEnd = (pids) => until(() => pids.every((pid) => pid > 0 && !isAlive(pid)), "the processes to end");
/** Starts a grandchild in a session of its own that keeps the pipes, and prints its id. */
const ESCAPE = `'${process.execPath}' -e 'const c = child_process.spawn("sleep", ["3600"], { detached: true, stdio: "inherit" }); c.unref(); console.log(c.pid)'`;

let start: Awaited<ReturnType<typeof scriptRunner>>;
beforeAll(async () => {
  start = await scriptRunner("src/base/process.ts");
});

describe("a command", () => {
  it("keeps DYLD_* behind a shell that drops them, as those of macOS do", async () => {
    const folder = tempFolder();
    const body = `unset DYLD_LIBRARY_PATH; exec /bin/sh "$@"`;
    writeScript(`${folder}/bash`, body);
    const shim = writeScript(`${folder}/shim`, "exec printenv DYLD_LIBRARY_PATH");
    const env = { PATH: `${folder}:${process.env.PATH}`, DYLD_LIBRARY_PATH: "/opt/it's lib" };
    const { stdout } = await run(`printenv DYLD_LIBRARY_PATH; env -u DYLD_LIBRARY_PATH ${shim}`, { env });
    expect(stdout).toBe("/opt/it's lib\n/opt/it's lib\n");
  });

  it.each([
    ["echo out; echo err >&2; exit 3", { ending: "exited", exitCode: 3, stdout: "out\n", stderr: "err\n" }],
    ["cat; read line || echo eof", { ending: "exited", stdout: "eof\n" }],
    ["no-such-program", { ending: "missing" }],
    ["kill -9 $$", { ending: "killed", exitCode: undefined }],
    ["sleep 0.01 & wait; echo waited", { stdout: "waited\n" }],
    ["kill -TERM $$; echo survived", { ending: "killed" }],
    ["yes | head -1", { stdout: "y\n", stderr: "" }],
    ["echo x 2>/dev/null >&3 || echo closed", { stdout: "closed\n" }],
    ['echo "[$HOME]" \'a  "b"\' é # $0', { stdout: '[] a  "b" é\n' }],
    ["trap 'kill 0' EXIT; trap '' TERM; echo done", { exitCode: 0, stdout: "done\n" }],
  ])("%s", async (command, expected) => {
    expect(await run(command)).toMatchObject(expected);
  });

  it("takes input of any size, read or not", async () => {
    const input = "é".repeat(2_000_000);
    expect((await run("wc -c", { input })).stdout.trim()).toBe("4000000");
    expect((await run("true", { input })).exitCode).toBe(0);
  });

  it("is missing when it cannot start", async () => {
    const results = await Promise.all([
      runProcess(["no-such-program"], OPTIONS),
      run("true", { cwd: `${tempFolder()}/gone` }),
      run(`echo ${"x".repeat(3_000_000)}`),
      run("echo a\0b"),
    ]);
    expect(results.map(({ ending }) => ending)).toEqual(Array(4).fill("missing"));
    for (const { output } of results) expect(output).toMatch(/^.{10,500}$/s);
  });

  it.each([
    ["sleeps in a grandchild", "sleep 3600 & echo $$ $!; wait"],
    ["traps TERM and exits 0", "trap 'exit 0' TERM; sleep 3600 & echo $$ $!; wait"],
    ["ignores TERM", "trap '' TERM; sleep 3600 & echo $$ $!; wait"],
    ["is stopped", "echo $$; kill -STOP $$"],
  ])("times out with its output kept when it %s", async (_name, command) => {
    const { ending, stdout } = await run(command, { timeoutMs: 1_500 });
    expect(ending).toBe("timeout");
    await allEnd(pidsIn(stdout));
  });

  it("takes its background children with it", async () => {
    const { exitCode, stdout } = await run("sleep 3600 & echo $!");
    expect(exitCode).toBe(0);
    await allEnd(pidsIn(stdout));
  });

  it("ends when interrupted, and does not start afterwards", async () => {
    const stop = new AbortController();
    let pids = [];
    const onStdout = (chunk) => {
      pids = pidsIn(String(chunk));
      stop.abort();
    };
    await expect(run("sleep 3600 & echo $$ $!; wait", { signal: stop.signal, onStdout })).rejects.toThrow(Interrupted);
    await allEnd(pids);
    await expect(run("sleep 3600", { signal: stop.signal })).rejects.toThrow(Interrupted);
  });

  it("loses no output while the event loop is busy", async () => {
    let bytes = 0;
    const onStdout = (chunk) => {
      bytes += chunk.length;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 600);
    };
    const { stdout } = await run("head -c 200000 /dev/zero; echo end", { onStdout });
    expect([bytes, stdout.slice(-4)]).toEqual([200_004, "end\n"]);
  });
});

describe("the process that runs a command", () => {
  const script = (command, after = "") =>
    start(`const result = await lib.runShell(${JSON.stringify(command)},
      { ...${JSON.stringify(OPTIONS)}, onStdout: ${after ? "undefined" : "(chunk) => process.stdout.write(chunk)"} }); ${after}`);

  it.each(["SIGKILL", "SIGTERM"])("takes it along when it gets %s", async (signal) => {
    const running = script("trap '' TERM; trap '' INT; kill 0; kill -INT 0; sleep 3600 & echo $$ $!; wait");
    await until(() => running.stdout);
    running.child.kill(signal);
    await allEnd(pidsIn(running.stdout));
  });

  it("exits though an escaped grandchild holds the pipes", async () => {
    const running = script(ESCAPE);
    onTestFinished(() => process.kill(pidsIn(running.stdout)[0] || Number.NaN));
    expect(await running.done).toBe(0);
  });

  it("keeps the head and tail of a gigabyte in bounded memory", async () => {
    const report = `const { stdout, truncated } = result;
      console.log(JSON.stringify({ ends: [stdout.slice(0, 5), stdout.slice(-5)], length: stdout.length, truncated, kb: process.resourceUsage().maxRSS }))`;
    const running = script("echo first; head -c 1000000000 /dev/zero; echo; echo last", report);
    await running.done;
    const { ends, length, truncated, kb } = JSON.parse(running.stdout);
    expect([ends, truncated]).toEqual([["first", "last\n"], true]);
    expect(length).toBeLessThan(1_100_000);
    expect(kb).toBeLessThan(400_000);
  });
});

describe("capped output", () => {
  const capped = (limit, chunks) => {
    const output = new CappedOutput(limit);
    for (const chunk of chunks) output.add(Buffer.from(chunk));
    return output.toString();
  };

  it("does not depend on how the stream was split, and is whole within the limit", () => {
    const chunks = fc.array(fc.string({ unit: fc.constantFrom("a", "é", "\n"), maxLength: 30 }));
    const property = fc.property(chunks, fc.integer({ min: 2, max: 200 }), (parts, limit) => {
      const whole = parts.join("");
      expect(capped(limit, parts)).toBe(Buffer.byteLength(whole) <= limit ? whole : capped(limit, [whole]));
    });
    fc.assert(property, { seed: 1 });
  });

  it("drops the lines that the cut goes through", () => {
    expect(capped(20, ["first\nsecret-one\nmiddle\nsecret-two\nlast\n"])).toBe(
      "first\n\n[… cut: 40 bytes in all …]\nlast\n",
    );
  });
});
