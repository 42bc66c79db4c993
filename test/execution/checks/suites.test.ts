import { describe, expect, it } from "vitest";
import { checkContext, reporting, runAndBind, runSuites } from "./support.ts";

const GOOD = '<testcase name="shop/cart#ac:adds"/>';
const BAD = '<testcase name="shop/cart#ac:drops"><failure message="no"/></testcase>';
const GREEN = `<testsuite>${GOOD}</testsuite>`;
const FILES = { "a.txt": "" };

describe("suites", () => {
  it.each([
    ["passes", reporting(GOOD), "passed", "passed"],
    ["exits 0 over a failed case", reporting(GOOD + BAD), "failed", "passed"],
    ["exits 1 over a green report", reporting(GOOD, 1), "failed", "failed"],
    ["runs no test", reporting(""), "unobserved", undefined],
    ["writes half a report", { run: "echo '<testsuite>' >junit.xml", junit: "junit.xml" }, "unobserved", "unobserved"],
    ["fails before its report", { run: "exit 1", junit: "junit.xml" }, "failed", "unobserved"],
    ["is not installed", { run: "no-such-runner", junit: "junit.xml" }, "unobserved", "unobserved"],
    [
      "times out",
      { ...reporting(GOOD), run: 'echo "$REPORT" >junit.xml; sleep 60', timeout: "300ms" },
      "unobserved",
      "unobserved",
    ],
    ["is not ready", { ...reporting(GOOD), ready: "exit 1" }, "unavailable", "unavailable"],
    ["has no report, and says that it ran no test", { run: "echo 'Ran 0 tests'" }, "unobserved", undefined],
    ["has no report configured", { run: "true" }, "passed", undefined],
  ])("one that %s", async (_, suite, whole, bound) => {
    const { suites, result } = await runAndBind(FILES, suite);
    expect([suites[0].result.status, (await result("adds"))?.status]).toEqual([whole, bound]);
  });

  it("leaves all but failures unobserved when one of several suites writes no report", async () => {
    const { statuses } = await runAndBind(FILES, [reporting(GOOD + BAD, 1), { run: "true", junit: "junit.xml" }]);
    const expected = { adds: "unobserved", unbound: "unobserved", drops: "failed" };
    expect(await statuses(expected)).toEqual(expected);
  });

  it.each([
    [false, "junit.xml"],
    [false, "**/*.xml"],
    [true, "junit.xml"],
    [true, "**/*.xml"],
  ])("counts no committed or left-over report (in place: %s, %s)", async (inPlace, junit) => {
    const tests = { run: "true", junit };
    const context = await checkContext({ "junit.xml": GREEN, "pom.xml": "<project/>" }, { tests }, { inPlace });
    context.repo.write({ "out/old.xml": GREEN });
    expect((await runSuites(context))[0]).toMatchObject({ tests: [], result: { status: "unobserved" } });
    expect(context.repo.exists("pom.xml")).toBe(true);
    if (inPlace) expect(context.repo.git("status", "--short")).toBe("?? out/");
  });

  it.each([[FILES], [{ "junit.xml": "committed" }]])(
    "leaves the user's tree as it was, in place: %j",
    async (files) => {
      const context = await checkContext(files, { tests: reporting(GOOD) }, { inPlace: true });
      expect((await runSuites(context))[0].result.status).toBe("passed");
      expect(context.repo.git("status", "--short")).toBe("");
    },
  );

  it("reads every report of a glob, but none under node_modules or through a link", async () => {
    const write = (file) => `echo '${GREEN}' >${file}`;
    const run = `mkdir out node_modules; ${["out/a.xml", "out/b.xml", "node_modules/c.xml"].map(write).join("; ")}; ln -s out link`;
    expect((await runAndBind(FILES, { run, junit: "**/*.xml" })).suites[0].tests).toHaveLength(2);
  });

  it("refuses a report outside the folder", async () => {
    await expect(runAndBind(FILES, { run: "true", junit: "../*.xml" })).rejects.toThrow("outside the repository");
  });

  it("gives env and env_file to the suite and to ready, and keeps their secrets out of evidence", async () => {
    const tests = {
      ready: 'test "$PORT" = 8080',
      run: 'echo "$PORT $MODE $DB $API_TOKEN"',
      env: { PORT: 8080, API_TOKEN: "made-up-token" },
      env_file: ".env",
    };
    const context = await checkContext(FILES, { tests });
    context.repo.write({ ".env": '\ufeffPORT=1\r\nexport MODE=development\r\nDB="made-up-9f8e7d" # note\r\n' });
    const { ref } = (await runSuites(context))[0].result.evidence[0];
    context.evidence.store([ref], context.root);
    expect(context.repo.read(ref)).toContain("8080 development [redacted] [redacted]");
  });

  it("refuses a missing env_file", async () => {
    await expect(runAndBind(FILES, { run: "true", env_file: ".env" })).rejects.toThrow("env_file .env is not a file");
  });
});
