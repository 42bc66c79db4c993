import MarkdownIt from "markdown-it";
import { SaxesParser } from "saxes";
import { beforeAll, describe, expect, it } from "vitest";
import { junitReport } from "../../../src/api/report/junit.ts";
import { markdownReport } from "../../../src/api/report/markdown.ts";
import { sarifReport } from "../../../src/api/report/sarif/ledger.ts";
import { featureRepo, passingRepo } from "../../support/feature.ts";
import { scriptedJudge } from "../../support/judge.ts";
import { tempRepo } from "../../support/repo.ts";
import { HOSTILE, mixedRepo } from "./support.ts";

/** Each case's result, by name. The parser throws on XML that is not well formed. */
function casesIn(xml) {
  const cases = {};
  let name;
  const parser = new SaxesParser();
  parser.on("opentag", ({ name: tag, attributes }) => {
    if (tag === "testcase") {
      name = attributes.name;
      cases[name] = "pass";
    }
    if (["failure", "error", "skipped"].includes(tag)) cases[name] = `${tag} ${attributes.type ?? ""}`.trim();
  });
  parser.write(xml).close();
  return cases;
}

const rulesIn = (sarif) => JSON.parse(sarif).runs[0].results.map(({ ruleId, level }) => `${level} ${ruleId}`);

describe("a ledger with a subject in each state", () => {
  let repo;
  beforeAll(async () => {
    ({ repo } = await mixedRepo());
  });

  it("gives the states as JSON, worst first", async () => {
    const { code, json } = await repo.verdict("report", "--json");
    expect([code, json.ok, json.format]).toEqual([0, false, "markdown"]);
    expect(json.subjects.map(({ subject, state }) => `${subject} ${state}`)).toEqual([
      "damaged damaged",
      "broken fail",
      "old stale",
      "new never",
      "partial incomplete",
      "good pass",
    ]);
    expect(json.text).toContain("**5 of 6 subjects not shown to pass.**");
    expect(json.text).toContain("| `feature old` | **stale** | 0/1 |");
    expect(json.text).toContain("| `partial#ac:later` | **open** |");
  });

  it("passes in JUnit only what has a current, intact pass", async () => {
    const { stdout } = await repo.verdict("report", "--format", "junit");
    expect(casesIn(stdout)).toEqual({
      "damaged#ac:works": "error damaged",
      "broken#ac:adds": "pass",
      "broken#ac:totals": "failure fail",
      "old#ac:works": "error stale",
      "new#ac:works": "error never",
      "partial#ac:done": "pass",
      "partial#ac:later": "error unmapped",
      "good#ac:works": "pass",
    });
    expect(stdout).toContain('<testsuites name="verdict" tests="8" failures="1" errors="4" skipped="0">');
  });

  it("writes SARIF with an error at a place for each, into a new folder under -C", async () => {
    const { stdout } = await repo.verdict(
      "-C",
      "spec",
      "report",
      "--format",
      "sarif",
      "--output",
      "../.git/a b/v.sarif",
    );
    const sarif = repo.read(".git/a b/v.sarif");
    expect(stdout).toBe("");
    expect(rulesIn(sarif)).toEqual(["damaged", "fail", "stale", "never", "unmapped"].map((rule) => `error ${rule}`));
    expect(JSON.parse(sarif).runs[0].results[1].locations[0].physicalLocation).toMatchObject({
      artifactLocation: { uri: "spec/features/broken/README.md" },
      region: { startLine: 11 },
    });
  });

  it.each([
    [["--format", "htlm"], 'Did you mean "html"?'],
    [["--format", "html", "--since", "main"], "--since makes a Markdown summary"],
    [["--since", "nowhere"], "names no commit"],
    [["--output", "spec"], "cannot be written"],
  ])("refuses %j", async (flags, message) => {
    const { code, stdout, stderr } = await repo.verdict("report", ...flags);
    expect([code, stdout]).toEqual([2, ""]);
    expect(stderr).toContain(message);
  });
});

it("does not fall back on an older pass when the newest receipt is damaged", async () => {
  const repo = passingRepo();
  await repo.verdict("verify", "shop/cart");
  expect((await repo.verdict("report", "--json")).json.ok).toBe(true);
  await repo.verdict("verify", "shop/cart");
  repo.write({ [repo.receiptFiles().at(-1)]: "{" });
  const { json } = await repo.verdict("report", "--format", "junit", "--json");
  expect([json.ok, ...Object.values(casesIn(json.text))]).toEqual([false, "error damaged", "error damaged"]);
});

it("shows a run that waits for its judge as blocked", async () => {
  const repo = featureRepo({ settings: { judge: { kind: "command", command: ["true"], max_calls_per_day: 0 } } });
  expect((await repo.verdict("verify", "shop/cart")).code).toBe(3);
  const { subjects } = (await repo.verdict("report", "--json")).json;
  expect(casesIn(junitReport(subjects)).verdict).toBe("error blocked");
  expect(rulesIn(sarifReport(subjects))).toContain("error blocked");
  expect(markdownReport(subjects)).toContain("**blocked** | It waits for a service.");
});

it("lets a person's rejection outrank a judged pass that a revert has made current again", async () => {
  const repo = featureRepo({ criteria: ["adds"], settings: { judge: scriptedJudge().settings } });
  await repo.verdict("verify", "shop/cart");
  repo.commit("Try something", { "src/other.js": "" });
  await repo.verdict("attest", "shop/cart#ac:adds", "--reject", "--note", "It does not add", "--yes");
  repo.commit("Take it back", { "src/other.js": null });
  const { json } = await repo.verdict("report", "--format", "junit", "--json");
  expect([json.ok, casesIn(json.text)]).toEqual([false, { "shop/cart#ac:adds": "error stale" }]);
});

it("shows an empty repository as no pass", async () => {
  const { json } = await tempRepo().verdict("report", "--format", "html", "--json");
  expect(json.ok).toBe(false);
  for (const text of [json.text, markdownReport([])]) expect(text).toContain("nothing is shown to pass");
  expect(casesIn(junitReport([]))).toEqual({ subjects: "error empty" });
  expect(rulesIn(sarifReport([]))).toEqual(["error empty"]);
});

function subjectWith(state, decisions, findings = []) {
  const criteria = decisions.map((given) => {
    const decision = { id: "a#b", text: "", by: "check", justification: "why", evidence: [], ...given };
    return { ...decision, state: decision.verdict, decision };
  });
  const receipt = {
    gate: "any",
    subject: "a",
    id: "x",
    label: "BLOCK",
    finished_at: "2026",
    short_revision: "abcd",
    criteria: criteria.map(({ decision }) => decision),
    findings,
  };
  return {
    gate: "any",
    subject: "a",
    name: "a",
    claims: [],
    state,
    freshness: "current",
    reasons: [],
    criteria,
    receipt,
  };
}

it("fails a subject whose criteria pass when its gate failed on something else", () => {
  const finding = { severity: "high", summary: "Leaks", location: "src/a b.js:3" };
  const subjects = [subjectWith("fail", [{ verdict: "pass" }, { id: "a#c", verdict: "deferred" }], [finding])];
  expect(casesIn(junitReport(subjects))).toEqual({ verdict: "failure fail", "a#b": "pass", "a#c": "skipped" });
  expect(rulesIn(sarifReport(subjects))).toEqual(["error fail", "warning finding"]);
  expect(sarifReport(subjects)).toContain('"uri": "src/a%20b.js"');
  expect(markdownReport(subjects)).toContain("The verdict is BLOCK.");
});

it("keeps text as text in XML, Markdown and SARIF", () => {
  const text = `${HOSTILE} \u001b[31m\u0000\ud800\n# heading \\| <!-- &amp;`;
  const subjects = [
    subjectWith("fail", [{ id: "a#`|<b>", verdict: "fail", justification: text, location: "\ud800.md" }]),
  ];
  expect(casesIn(junitReport(subjects))).toEqual({ "a#`|<b>": "failure fail" });
  const html = new MarkdownIt({ html: true }).render(markdownReport(subjects));
  const row = html.slice(html.lastIndexOf("<tr>"));
  expect(row.match(/(?<=<)\w+|<!/g).join(" ")).toBe("tr td code td strong td code td code");
  expect(row).toContain("<code>[link](https://example.com)</code> **bold** `tick");
  expect(JSON.parse(sarifReport(subjects)).runs[0].results[0].message.text).toMatch(/\[link\] \(.*\{\{0\}\}/);
});

it("keeps a summary short enough for a comment, and says what it left out", () => {
  const decisions = Array.from({ length: 2000 }, (_, index) => ({
    id: `a#${index}`,
    verdict: "fail",
    justification: "x".repeat(900),
  }));
  const text = markdownReport([subjectWith("fail", decisions)]);
  expect(text.length).toBeLessThan(11_000);
  expect(text).toMatch(/Not shown to pass \(2000\)[\s\S]*\d+ more rows left out/);
});
