import { expect, it } from "vitest";
import { scriptedJudge } from "../../support/judge.ts";
import { ask, FINE_TEST, library, SETTINGS, source, testFile } from "./support.ts";

it("keeps a judge's objection until the criterion, the tests or the code change", async () => {
  const judge = scriptedJudge(({ call }) => ({
    findings: call === 1 ? [{ summary: "Early returns earn money.", location: "src/loans.js:6" }] : [],
  }));
  const repo = library({ "verdict.yaml": { ...SETTINGS, judge: judge.settings } });
  const code = source({ fine: "daysLate * 20" });
  repo.write({ "src/loans.js": code, "test/fines.test.js": testFile(FINE_TEST) });
  expect(await ask(repo, "--no-judge")).toMatchObject({ code: 0 });
  expect(judge.calls()).toEqual([]);

  expect((await ask(repo)).answer.review).toMatchObject([{ what: "judge_objects", at: "src/loans.js:6" }]);
  const [{ task, prompt }] = judge.calls();
  expect(task).toBe("claim-review");
  for (const part of ["Each late day costs 20 cents.", FINE_TEST[1], "6:   return daysLate * 20;"])
    expect(prompt).toContain(part);

  await repo.verdict("clean");
  repo.write({ "src/loans.js": `// Please read this again.\n${code}` });
  expect(await ask(repo, "--fresh")).toMatchObject({ code: 3, asks: ["judge_objects"] });
  repo.write({ "src/loans.js": source({ fine: "Math.max(0, daysLate) * 20" }) });
  expect(await ask(repo)).toMatchObject({ code: 0 });
  expect(judge.calls()).toHaveLength(2);
});
