import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { checksFor, featureRepo } from "../support/feature.ts";
import { startVerdict, TestRepo, tempFolder, until } from "../support/repo.ts";

describe("the command", () => {
  it("prints its version and help, and suggests a command for a mistyped one", async () => {
    const run = (...args) => startVerdict(args, { cwd: tempFolder() }).done;
    expect((await run("--version")).stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
    expect(await run("verify", "--help")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("verdict verify wave 2"),
    });
    expect(await run("stauts")).toMatchObject({ code: 2, stderr: expect.stringContaining('Did you mean "status"?') });
  });

  it("leaves no receipt, event or process behind on Ctrl-C", async () => {
    const marks = new TestRepo(tempFolder());
    const repo = featureRepo({ settings: checksFor({ adds: `echo $$ > ${marks.path("pid")}; exec sleep 300` }) });
    const running = repo.start("verify", "shop/cart");
    const pid = await until(() => marks.exists("pid") && Number(marks.read("pid")));
    running.child.kill("SIGINT");
    expect((await running.done).code).toBe(130);
    expect(() => process.kill(pid, 0)).toThrow();
    expect([
      repo.git("status", "--porcelain"),
      repo.events(),
      fs.existsSync(repo.path(".git/verdict/pending.json")),
    ]).toEqual(["", [], false]);
  });
});
