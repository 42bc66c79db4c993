import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { parseArguments } from "../src/cli/arguments.ts";
import { COMMANDS } from "../src/cli/commands.ts";
import { checksFor, featureRepo } from "./support/feature.ts";
import { startVerdict, TestRepo, tempFolder, until } from "./support/repo.ts";

const parse = (name, ...argv) =>
  parseArguments(
    COMMANDS.find(({ usage }) => usage.startsWith(name)),
    argv,
  );

describe("arguments", () => {
  it("stay the text that was typed, wherever the flags stand", () => {
    expect(parse("check", "--strict", "0012345", "--since", "1234e56", "-C", "007", "--", "--force")).toEqual({
      words: ["0012345", "--force"],
      flags: { strict: true, since: "1234e56", C: "007" },
    });
    expect(parse("verify", "--dry-run", "issue", "--no-judge", "--command=a=b", "--command", "")).toEqual({
      words: ["issue"],
      flags: { dryRun: true, judge: false, command: ["a=b", ""] },
    });
  });

  it.each([
    [["check", "--since"], /--since <ref>/],
    [["check", "--since", "--strict"], /--since <ref>/],
    [["check", "--strict=no"], /as --strict/],
    [["rebuild", "stray"], /Usage: verdict rebuild/],
    [["emit"], /Usage: verdict emit/],
  ])("refuse %j", (argv, message) => {
    expect(() => parse(...argv)).toThrow(message);
  });
});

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
