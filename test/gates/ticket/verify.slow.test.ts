import { describe, expect, it } from "vitest";
import { FAIL } from "../../support/judge.ts";
import { tempRepo } from "../../support/repo.ts";
import {
  COMBINED,
  CRAFT_FILE,
  finding,
  found,
  ID,
  judgedRepo,
  REVIEWER,
  SPEC_FILE,
  TICKET,
  ticketRepo,
  ticketText,
} from "../../support/ticket.ts";

const verify = (repo, ...flags) => repo.verdict("verify", "ticket", ID, ...flags);
const statusIn = (repo) => /\*\*Status:\*\* (\w+)/.exec(repo.read(COMBINED))[1];
const BOTH = ["spec-review", "craft-review"];

describe("the combined status", () => {
  it.each([
    ["pass, pass", { "craft-review": found(finding(79)) }, "approved", 0, BOTH],
    ["pass, fail", { "craft-review": found(finding(80), finding(89)) }, "approved_with_notes", 0, BOTH],
    ["pass, critical", { "craft-review": found(finding(90)) }, "escalate", 1, BOTH],
    ["doubt, skipped", { "spec-review": found(finding(75)) }, "escalate", 1, ["spec-review"]],
    ["fail, skipped", { "spec-review": found(finding(80)) }, "escalate", 1, ["spec-review"]],
  ])("of %s", async (_, replies, status, code, tasks) => {
    const { repo, judge } = judgedRepo(replies);
    const result = await verify(repo);
    expect([result.code, statusIn(repo), judge.tasks()]).toEqual([code, status, tasks]);
    expect(repo.read(COMBINED)).not.toContain("Issue at 79");
    expect(repo.exists(CRAFT_FILE)).toBe(tasks.length === 2);
    expect(result.stderr).toContain("Running Stage 1");
    expect(result.stderr.includes("Stage 1 passed. Running Stage 2")).toBe(tasks.length === 2);
    const suggested = { approved: "done", approved_with_notes: "in_progress", escalate: "escalate" }[status];
    expect(result.stdout.trimEnd()).toMatch(new RegExp(`Suggested ticket status: ${suggested}\\.$`));
  });

  it("escalates on a failed exit criterion, whatever the reviewer says", async () => {
    const files = { [TICKET]: ticketText({ exit_criteria: ["`test -f src/none.js` exits 0", "Links use the slug"] }) };
    const { repo, judge } = judgedRepo({ criterion: FAIL }, { files });
    expect((await verify(repo)).code).toBe(1);
    expect(judge.tasks()).toEqual(["criterion", "spec-review"]);
    expect(repo.read(COMBINED)).toContain("spec compliance failed — craft review skipped per pipeline policy");
    expect(repo.read(COMBINED)).toContain("- [ ] Links use the slug — unmet: scripted fail");
    expect(repo.read(SPEC_FILE)).toContain("- [!] Links use the slug: not-met");
  });

  it("is never a plain approval without the reviews", async () => {
    const repo = ticketRepo();
    const { code, stdout } = await verify(repo);
    expect([code, statusIn(repo), repo.exists(CRAFT_FILE)]).toEqual([0, "approved_with_notes", false]);
    for (const text of [stdout, repo.read(COMBINED)]) expect(text).toContain("reviews did not run");
  });

  it("keeps the judge's findings on the same source through an outage and --no-judge", async () => {
    const { repo, judge } = judgedRepo({ "craft-review": found(finding(95)) });
    await verify(repo);
    const before = repo.contents(REVIEWER);
    judge.answerWith(() => process.exit(7));
    expect((await verify(repo)).code).toBe(3);
    expect(repo.receipts().at(-1)).toMatchObject({ outcome: "blocked", waiting_for: "service" });
    expect(repo.contents(REVIEWER)).toEqual(before);
    expect((await verify(repo, "--no-judge")).code).toBe(1);
    expect(repo.read(CRAFT_FILE)).toContain("Issue at 95");
    repo.commit("Touch something else", { "b.js": "" });
    expect((await verify(repo, "--no-judge")).stdout).toMatch(/1 earlier finding could not be checked.*escalate\.\n$/s);
  });

  it("is withdrawn from the vault when an outage hides whether changed source still earns it", async () => {
    const { repo, judge } = judgedRepo();
    await verify(repo);
    judge.answerWith(() => process.exit(7));
    expect([(await verify(repo)).code, statusIn(repo)]).toEqual([3, "approved"]);
    repo.commit("Change it", { "src/slug.js": "another slug\n" });
    expect((await verify(repo)).stdout).toContain("its files were removed");
    expect([repo.files(REVIEWER), (await repo.verdict("rebuild", "--check")).code]).toEqual([[], 0]);
    judge.says({});
    await verify(repo);
    expect(repo.read(COMBINED)).toMatch(/## History\n\n- \S+ approved\..*\n$/);
  });

  it("follows a person's rejection at once, and their approval only after both stages", async () => {
    const { repo } = judgedRepo({}, { files: { [TICKET]: ticketText({ exit_criteria: ["It looks right"] }) } });
    const attest = async (flag) => (await repo.verdict("attest", `${ID}#ac:1`, flag, "--yes")).code;
    await verify(repo);
    expect([await attest("--approve"), statusIn(repo)]).toEqual([0, "approved"]);
    expect([await attest("--reject"), statusIn(repo), repo.exists(CRAFT_FILE)]).toEqual([0, "escalate", false]);
    expect([await attest("--approve"), statusIn(repo)]).toEqual([0, "escalate"]);
    expect((await repo.verdict("check", "ticket", ID)).code).toBe(1);
    expect([(await verify(repo)).code, statusIn(repo)]).toEqual([0, "approved"]);
  });

  it("waits for the suite's services, and escalates on failed tests until they pass", async () => {
    const { repo } = judgedRepo({}, { settings: { tests: { ready: "test -f up", run: "test -f fixed" } } });
    expect([(await verify(repo)).code, repo.files(REVIEWER)]).toEqual([3, []]);
    repo.commit("Start the services", { up: "" });
    expect((await verify(repo)).stdout).toMatch(/Proof of work failed.*ticket status: escalate\.\n$/s);
    expect([statusIn(repo), (await repo.verdict("check", "ticket", ID)).code]).toEqual(["escalate", 1]);
    repo.commit("Mend the tests", { fixed: "" });
    expect((await verify(repo)).stdout).toContain("Resolved: Proof of work failed");
    expect(statusIn(repo)).toBe("approved");
  });

  it.each(BOTH)("escalates when the %s is malformed", async (task) => {
    const { repo } = judgedRepo({ [task]: "Looks good to me!" });
    expect([(await verify(repo)).code, statusIn(repo)]).toEqual([1, "escalate"]);
    expect(repo.read(COMBINED)).toContain("gave no usable answer");
  });
});

describe("the reviewers", () => {
  it("get their own criteria, the rules and the distrusted report, and answer in the operator's language too", async () => {
    const craft = {
      ...found(finding(85, { translation: "Repite el recorte" })),
      rules: [{ rule: 2, state: "violation", evidence: "src/slug.js:1 has no test" }],
    };
    const files = {
      ".claude/references/review-criteria.md":
        "## Spec Compliance Criteria\n- S-ONLY?\n## Craft Review Criteria\n- C-ONLY?\n## Challenger Criteria\n- X-ONLY?\n",
      ".claude/references/language.md": "interface: es\n",
      ".claude/rules/style/js.md": "STYLE-RULE",
      "CLAUDE.md": "HOUSE-RULE",
      "vault/_governance/PROJECT_RULES.md": "1. No globals\n2. Test first\n3. Small files\n",
      [`vault/agents/logs/${ID}-execute-complete.md`]: "# Signal: execute-complete\n\nWORKER-SAYS",
    };
    const spec = { findings: [], rules: [1, 2].map((rule) => ({ rule, state: "respected", evidence: "seen" })) };
    const { repo, judge } = judgedRepo({ "spec-review": spec, "craft-review": craft }, { files });
    const { stdout } = await verify(repo);
    expect(BOTH.map((task) => judge.promptOf(task).match(/\w-ONLY/g))).toEqual([["S-ONLY"], ["C-ONLY"]]);
    for (const task of BOTH) expect(judge.promptOf(task)).toMatch(/No globals.*HOUSE-RULE.*STYLE-RULE.*language "es"/s);
    expect(judge.promptOf("spec-review")).toMatch(/Titles need slugs.*Do not trust it.*WORKER-SAYS/s);
    expect(stdout).toContain("[Important, 85] Repite el recorte (src/slug.js:1)");
    expect(stdout).toMatch(/Rule 2 \(Test first\) is violated.*Not done.*ticket status: escalate\.\n$/s);
    expect(repo.read(COMBINED)).toContain("Issue at 85");
    expect(repo.read(COMBINED).match(/^- Rule \d \(.*\):.*/gm)).toEqual([
      "- Rule 1 (No globals): respected — seen",
      "- Rule 2 (Test first): **violation** — src/slug.js:1 has no test",
      "- Rule 3 (Small files): not checked — no reviewer gave evidence",
    ]);
  });

  it("show after a fix what was resolved and what remains", async () => {
    const [first, second] = [finding(85), finding(86, { location: "src/slug.js:2", triage: "ask-operator" })];
    const { repo, judge } = judgedRepo({ "craft-review": found(first, second) });
    expect((await verify(repo)).stdout).toMatch(/Auto-Fix.*Issue at 85.*Ask Operator.*Issue at 86.*Accept/s);
    judge.says({ "spec-review": found(finding(91)) });
    expect((await verify(repo)).stdout).toContain("Not checked again: Issue at 85");
    repo.commit(`Fix ${ID}`, { "src/slug.js": "// slug\n\n\n" });
    judge.says({ "craft-review": found(finding(86, { summary: "Reworded", location: "src/slug.js:3", repeats: 2 })) });
    expect((await verify(repo)).stdout.match(/(Resolved|Remains): Issue at \d+/g)).toEqual([
      "Resolved: Issue at 91",
      "Resolved: Issue at 85",
      "Remains: Issue at 86",
    ]);
  });
});

describe("the ticket and its work", () => {
  it("come from --ticket, the newest pickup or an event, and never from a guess", async () => {
    const repo = ticketRepo();
    const unnamed = await repo.verdict("verify", "ticket");
    expect([unnamed.code, unnamed.stderr]).toEqual([2, expect.stringContaining(`verdict verify ticket ${ID}`)]);
    await repo.verdict("emit", "verify.requested", "ticket", ID);
    await repo.verdict("watch", "--once");
    expect(repo.events("verify.completed")).toMatchObject([{ payload: { gate: "ticket", subject: ID } }]);
    await repo.verdict("verify", "ticket", "--ticket", ID);
    repo.write({ [`vault/agents/logs/${ID}-execute-pickup.md`]: "" });
    expect((await repo.verdict("verify", "ticket")).stderr).toContain("newest pickup signal");
    expect(repo.receipts().map(({ subject }) => subject)).toEqual([ID, ID, ID]);
  });

  it("asks for the ticket where there is a person to ask", async () => {
    const { verify: call } = await import("../../../src/index.ts");
    const { receipts } = await call({ cwd: ticketRepo().root, gate: "ticket", ask: async () => ID.toLowerCase() });
    expect(receipts.map(({ subject }) => subject)).toEqual([ID]);
  });

  it("is the range, else the commits that name it, else the branch, else the checkout", async () => {
    const repo = tempRepo({ [TICKET]: ticketText(), "src/slug.js": "slug" });
    const work = async (...flags) => {
      const { json, stderr } = await verify(repo, "--json", ...flags);
      const { chosen_by, commits, description } = json.receipts[0].details.assessment.work;
      expect(stderr).toContain(description);
      expect(json.receipts[0].unseen.join().includes("no diff was reviewed")).toBe(chosen_by === "checkout");
      return [chosen_by, commits];
    };
    expect(await work()).toEqual(["checkout", []]);
    repo.git("switch", "-qc", "topic");
    const other = repo.commit(`${ID}0 is another ticket`, { "a.js": "" });
    const filed = repo.commit(`Start ${ID}`, { [TICKET]: ticketText({ status: "done" }) });
    expect(await work()).toEqual(["branch", [other, filed]]);
    const named = repo.commit(`Slugs (${ID.toLowerCase()})`, { "b.js": "" });
    expect(await work()).toEqual(["mentions", [named]]);
    expect(await work("--range", "HEAD~2..HEAD")).toEqual(["range", [filed, named]]);
  });

  it.each([
    ["a missing ticket", {}, ["TCK-1-002"], `There is no ticket TCK-1-002.*Did you mean "${ID}"`],
    ["a malformed ticket", { [TICKET]: "---\nid: [\n---\n" }, [ID], `${TICKET} is not valid YAML`],
    ["two different ids", {}, [ID, "--ticket", "TCK-1-002"], "Give only one"],
    ["a bad range", {}, [ID, "--range", "nope..HEAD"], '"nope" is no commit'],
    ["an empty range", {}, [ID, "--range", "HEAD..HEAD"], "nothing to review"],
    [
      "criteria that nothing decides",
      { [TICKET]: ticketText({ exit_criteria: ["It is nice"] }) },
      [ID],
      "Nothing can decide",
    ],
  ])("refuses %s, and writes nothing", async (_, files, words, message) => {
    const repo = ticketRepo({ files });
    const before = repo.contents();
    const { code, stderr } = await repo.verdict("verify", "ticket", ...words);
    expect([code, stderr]).toEqual([2, expect.stringMatching(`Error: .*${message}`)]);
    expect(repo.contents()).toEqual(before);
  });

  it.each(["tracked", "ignored"])(
    "stays current in a vault that is %s, until its requirements change",
    async (kind) => {
      const repo = ticketRepo({ files: kind === "ignored" ? { ".gitignore": "vault/\n" } : {} });
      const freshness = async () => (await repo.verdict("status", ID, "--json")).json.subjects[0].freshness;
      await verify(repo, "--range", "HEAD~1..HEAD");
      repo.commit("Close", {
        [TICKET]: ticketText({ status: "done" }),
        [`vault/agents/logs/${ID}-execute-complete.md`]: "Done",
      });
      expect(await freshness()).toBe("current");
      repo.write({ [TICKET]: ticketText({}, "Also handle accents.\n") });
      expect(await freshness()).toBe("stale");
    },
  );

  it("takes a person's word on a criterion that no check decides", async () => {
    const repo = ticketRepo({ files: { [TICKET]: ticketText({ exit_criteria: ["It looks right"] }) } });
    expect((await repo.verdict("attest", `${ID}#ac:1`, "--approve", "--yes")).code).toBe(0);
    expect((await verify(repo)).code).toBe(0);
    expect(repo.read(COMBINED)).toContain("- [x] It looks right — met: Approved by");
  });
});
