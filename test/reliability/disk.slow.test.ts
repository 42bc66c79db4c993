import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { describe, expect, it, onTestFinished } from "vitest";
import { passingRepo } from "../support/feature.ts";
import { CLI, TestRepo, tempFolder, until } from "../support/repo.ts";
import { answersTo, ask, expectSound } from "./promises.ts";

// A real, small file system. It is mounted in a namespace of the test's own, and ends with it.
const canMount = spawnSync("unshare", ["-m", "mount", "-t", "tmpfs", "small", tempFolder()]).status === 0;

async function smallDisk() {
  const source = passingRepo();
  const folder = tempFolder();
  const mount = `mount -t tmpfs -o size=2m small ${folder} && cp -a ${source.root}/. ${folder} && echo && read _`;
  const holder = spawn("unshare", ["-m", "sh", "-c", mount]);
  onTestFinished(() => holder.kill());
  await once(holder.stdout, "data");
  const enter = ["-m", "-t", String(holder.pid), "sh", "-c"];
  const shell = (script) => execFileSync("nsenter", [...enter, `cd ${folder} && ${script}`], { stdio: "pipe" });
  const start = (words) => {
    const child = spawn("nsenter", [...enter, `cd ${folder} && exec ${process.execPath} ${CLI} ${words}`]);
    const running = { child, stderr: "", done: once(child, "close") };
    child.stderr.on("data", (text) => (running.stderr += text));
    onTestFinished(() => child.kill("SIGKILL"));
    return running;
  };
  const verdict = async (words) => {
    const running = start(words);
    return { code: (await running.done)[0], stderr: running.stderr };
  };
  const copy = () => {
    const repo = new TestRepo(tempFolder());
    shell(`cp -a . ${repo.root}`);
    return repo;
  };
  const fill = (sparePages) => shell(`cat /dev/zero >.git/filler; truncate -s -${sparePages * 4}K .git/filler`);
  return { view: new TestRepo(`/proc/${holder.pid}/root${folder}`), shell, start, verdict, copy, fill };
}

describe.skipIf(!canMount)("a real disk", () => {
  it("that fills up at any point of a run loses nothing", async () => {
    const disk = await smallDisk();
    const codes = [];
    for (let spare = 0; codes.at(-1) !== 0; spare += 2) {
      disk.fill(spare);
      const { code, stderr } = await disk.verdict("verify shop/cart");
      if (code !== 0) expect([code, stderr]).toEqual([3, expect.stringContaining("The disk is full")]);
      codes.push(code);
      disk.shell("rm .git/filler");
      expect((await disk.verdict("rebuild")).code).toBe(0);
      await expectSound(disk.copy());
    }
    expect(codes[0]).toBe(3);
  });

  it("that is full keeps a trigger waiting, and the daemon answers it once there is room", async () => {
    const disk = await smallDisk();
    const id = ask(disk.view);
    disk.fill(0);
    const daemon = disk.start("watch");
    await until(() => daemon.stderr.includes("The disk is full"));
    disk.shell("rm .git/filler");
    await until(() => answersTo(disk.view, id).length > 0);
    daemon.child.kill();
    await daemon.done;
    expect(answersTo(disk.view, id)).toEqual(["verify.completed"]);
    await expectSound(disk.copy());
  });

  it("with a read-only folder names the cause, and can still be read", async () => {
    const disk = await smallDisk();
    expect((await disk.verdict("verify shop/cart")).code).toBe(0);
    for (const [folder, code] of Object.entries({ ".git": 2, receipts: 3, spec: 0, ".specscore": 3 })) {
      disk.shell(`mount --bind ${folder} ${folder} && mount -o remount,bind,ro ${folder}`);
      expect(await disk.verdict("verify shop/cart")).toEqual({ code, stderr: expect.stringContaining("read-only") });
      expect((await disk.verdict("check")).code).toBe(0);
      disk.shell(`umount ${folder}`);
    }
    expect((await disk.verdict("rebuild")).code).toBe(0);
    await expectSound(disk.copy());
  });
});
