import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { matchingPlan, newestApprovedSpec, readPlan, readSpec } from "../../../src/gates/change/documents.ts";
import { claimMatcher } from "../../../src/gates/change/files-block.ts";
import { goalsOf, specOfGoal } from "../../../src/gates/change/goals.ts";
import { parsePlan } from "../../../src/gates/change/plan.ts";
import { findRuledOutFiles } from "../../../src/gates/change/reviews.ts";
import { parseSpec } from "../../../src/gates/change/spec.ts";
import { PLAN, planText, SPEC, specText } from "../../support/change.ts";
import { hasSamples, SAMPLES, TestRepo, tempFolder } from "../../support/repo.ts";

const specWith = (body) => parseSpec(`---\nstatus: approved\n---\n\n${body}`, SPEC);
const presumed = ({ presumedNeed, isSuite }) => presumedNeed ?? (isSuite ? "suite" : "commands");
const taskWith = (block) => parsePlan(`## Task 1: x\n\n${block}\n\n- [x] Step 1: Edit \`z.js\`\n`, PLAN).tasks[0];
const folderWith = (files) => new TestRepo(fs.realpathSync(tempFolder())).write(files).root;

describe("a spec", () => {
  it("skips decoys, unwraps goals and drops amendments", () => {
    const { goals } = specWith(
      "````\n```\n## Goals\n- decoy\n```\n````\n\n## Goals\n\n1. Small. Observable: `wc -l\n   a.js` is at most 9.\n   <!-- Amended: `false` exits 0 -->\n\n   A reason.\n\n2. Second.\n   - a part\n",
    );
    expect(goals.map(({ text }) => text)).toEqual([
      "Small. Observable: `wc -l a.js` is at most 9.\nA reason.",
      "Second.\n- a part",
    ]);
  });

  it("drops nothing in silence", () => {
    const spec = specWith(
      "## Goals\n\nThese:\n\n- One.\n\nObservable: `true` exits 0.\n\n- ~~Two.~~ Withdrawn.\n\nAn aside.\n\nIt must be fast.\n\n| Goal | How |\n|---|---|\n| Four | so |\n\n### Non-goals\n\nA cache.\n",
    );
    expect(spec.goals.map(({ number, text }) => `${number} ${text}`)).toEqual([
      "1 One.\nObservable: `true` exits 0.",
      "3 It must be fast.",
      "4 Four — so",
    ]);
    expect(spec.notes).toEqual([expect.stringContaining(`${SPEC}:15`), expect.stringContaining("Goal 2 is struck")]);
    expect(spec.nonGoals.map(({ text }) => text)).toEqual(["A cache."]);
  });

  it("reads goals that are headings", () => {
    const { goals } = specWith("## Goals\n\n### Safe\n\n- It is safe.\n\n### It is fast\n\n## Approach\n");
    expect(goals.map(({ text }) => text)).toEqual(["It is safe.", "It is fast"]);
  });

  it.each(["N/A — none apply", "N/A: none apply", "None.", "- None"])("reads %s as no non-goal", (text) => {
    expect(specWith(`## Non-goals\n\n${text}\n`).nonGoals).toEqual([]);
  });

  it("takes approval from the front matter alone, whatever the title holds", () => {
    expect(parseSpec('---\ntitle: fix: slugs\nStatus: "Approved" \n---\n', SPEC)).toMatchObject({
      title: "fix: slugs",
      status: "approved",
    });
    expect(parseSpec("# x\n\n```\nstatus: approved\n```\nstatus: approved\n", SPEC).status).toBeUndefined();
  });

  it.each([
    ["`npm test` and `npm run lint` exit 0.", "commands"],
    ["Told. Observable: `README.md` states the rule.", "text"],
    ["Told. Observable: `README.md` says that `npm test` exits 0.", "text"],
    ["Told. Observable: `npm test` exits 0, and the file states both rules.", "text"],
    ["Told. Observable: `README.md` states the rule, and the eval scenario reaches 0.8.", "measurement"],
    ["Fast. Observable: `npm test` exits 0 and a request takes under 5 ms.", "measurement"],
    ["Safe. Observable: `tests/a.test.mjs` passes.", "measurement"],
    ["Safe. Observable: `node cli.js <file>` exits 0.", "measurement"],
    ["Safe. Observable: calling `src/slug.js` with `A` gives `a`.", "measurement"],
    ["Safe. Observable: `node cli.js --init` writes the file `a.json`.", "measurement"],
    ["Safe. Observable: `src/slug.js` lower-cases its input.", "measurement"],
    ["Safe. Observable: slugs are lower-case.", "measurement"],
    ["A guard test fails at BASE and passes at HEAD.", "measurement"],
    ["Lean. Observable: `npm test` exits 0 and coverage is at least 90%.", "measurement"],
    ["Neat. Observable: `npm test` exits 0 and the page is usable on a phone.", "measurement"],
    ["Neat. Observable: `npm test` exits 0. The page is usable on a phone.", "measurement"],
    ["Short. Observable: `wc -l a.md` is at most 9. Rewrapping is no cure.", "measurement"],
    ["Fast. Observable: the import of a large file is done within 2 minutes.", "measurement"],
    ["Fast. Observable: `src/a.js` is 20% quicker.", "measurement"],
    ["Up. Observable: `/health` shows the version.", "measurement"],
    ["Kept. Observable: the log file contains one line per visit.", "measurement"],
    ["Told. Observable: `README.md` states the rule, and startup takes under 50 ms.", "measurement"],
    ["Told. Observable: `a.md` says that it builds, and runs each check.", "measurement"],
    ["Told. Observable: `README.md` contains `npm test`.", "text"],
    ["The README documents the flag.", "text"],
    ["`npm test` exits 0 at HEAD.", "commands"],
    ["`npm test` exits 1 at BASE and exits 0 at HEAD.", "measurement"],
    ["The suite passes.", "suite"],
    ["The whole test suite passes at HEAD.", "suite"],
    ["Unharmed. Observable: the existing tests still pass.", "suite"],
    ["The CLI in `src/slug.js` is able to handle 10000 titles", "measurement"],
    ["`src/slug.js` is idempotent for any input", "measurement"],
    ["`src/slug.js` is clean and elegant", "measurement"],
    ["`src/slug.js` has no bugs", "measurement"],
    ["`src/slug.js` has a `slug` export", "text"],
    ["Told. Observable: `README.md` states the rule.\n\n  The eval must reach a rate of 90%.", "measurement"],
    ["The new tests pass.", "measurement"],
    ["Each file is easy to read.", "opinion"],
    ["The code is elegant.", "opinion"],
  ])("presumes what %s calls for", (text, need) => {
    const [goal] = goalsOf(specWith(`## Goals\n\n- ${text}\n`));
    expect([presumed(goal), goal.judge]).toEqual([need, need !== "suite"]);
  });

  it.each([
    ["Changing `src/store.js`", [true]],
    ["**No change to src/store.js or `b.js`.** It is frozen.", [true]],
    ["`store.js` stays untouched", [true]],
    ["Changes to `src/**`", [true]],
    ["`src/`", [true]],
    ["Caching in `src/store.js`", [false]],
    ["A cache. `src/store.js` is quick enough.", []],
    ["~~Changing `src/store.js`~~ A cache", []],
    ["Changing `lib/store.js` or `restore.js`", []],
    ["Renaming `src` and/or `store`", []],
  ])("finds the changed file that the non-goal %j rules out", (text, certainties) => {
    const { nonGoals } = specWith(`## Out of scope\n\n- ${text}\n`);
    expect(findRuledOutFiles(nonGoals, ["src/store.js"]).map(({ isCertain }) => isCertain)).toEqual(certainties);
  });

  it("gives ids without white space that lead back to it", () => {
    const file = "docs/specs/café 100%.md";
    const [{ id }] = goalsOf(parseSpec(specText(), file));
    expect([id, specOfGoal(id)]).toEqual(["docs/specs/café%20100%25.md#goal:1", file]);
  });
});

describe("a plan", () => {
  it.each([
    ["- Modify: `a.js:25,32-34`, `a.js:9`, and `b.js`", ["a.js", "b.js"]],
    ["- Modify: `a.js` at lines 4, 9 and `b.js`", ["a.js", "b.js"]],
    ["- Modify: `a.js` (like `c.js`), `b.js` — mirrors `d.js`", ["a.js", "b.js"]],
    ["- Modify: `a.js`, so that it calls `c.js`", ["a.js"]],
    ["- Regenerate, never hand-edit: `A.md`\n- Generated (by `x.js`): `hooks/gate`", ["A.md", "hooks/gate"]],
    ["- **Delete:** `./a b.js`\n- Test: tests/a.js:3", ["a b.js", "tests/a.js"]],
    ["- Read-only: `a.js`\n- Modify: `b.js`", ["b.js"]],
    ["- Create: one file under `results/`, named by the tool", ["results/"]],
    ["\n- Create: `a.js`\n\n- Modify: `b.js`\n\n- Note: `c.js`", ["a.js", "b.js"]],
    ["- Modify:\n  - `a.js`\n  - `b.js`\n- Modify: `c.js`,\n  `d.js`", ["a.js", "b.js", "c.js", "d.js"]],
    ["- Create: `<name>`, `**`", []],
  ])("reads the Files block %j", (block, files) => {
    expect(taskWith(`**Files:**\n${block}`).files).toEqual(files);
  });

  it("reads one-line blocks, manifests and entries that name nothing", () => {
    expect(taskWith("**Files:** none changed.")).toMatchObject({ files: [], unnamed: [] });
    expect(taskWith("**Files:** none changed, except `a.js`.").files).toEqual(["a.js"]);
    expect(taskWith("**Files audited:**\n- `a.js`").files).toEqual([]);
    expect(
      taskWith(
        "**Files:**\n- Regenerate: every file listed in `.manifest`\n- Modify: `a` and any other file `make all` writes",
      ),
    ).toMatchObject({
      files: ["a"],
      manifests: [".manifest"],
      generators: ["make all"],
      unnamed: [expect.stringContaining("any other")],
    });
  });

  it("matches files, folders and placeholders, and nothing beside them", () => {
    const isClaimed = claimMatcher(["src/a.js", "out/", "results/<time>-HEAD.json", "app/[id]/page.tsx"]);
    const claimed = ["src/a.js", "out/x/y", "results/1-HEAD.json", "app/[id]/page.tsx"];
    const others = ["src/a.json", "lib/src/a.js", "outer", "results/1.json", "app/i/page.tsx"];
    expect([...claimed, ...others].filter(isClaimed)).toEqual(claimed);
  });

  it("ticks a task only when it has steps and all are ticked", () => {
    const { tasks, notes } = parsePlan(
      "- [ ] stray\n## Task 1: a\n- [X] s\n~~~\n### Task 9\n- [ ] s\n~~~\n## Task 2: b\n- [x] s\n  - [ ] s\n## Task 3: c\n## Task 4: ✓ d\n## Task 5. e\n- [x] s\n- [~] s\n",
      PLAN,
    );
    expect(tasks.map(({ name, open }) => `${name} ${!open}`)).toEqual(
      [true, false, false, true, false].map((ticked, index) => `Task ${index + 1} ${ticked}`),
    );
    expect(notes).toEqual([expect.stringContaining(`${PLAN}:1 `)]);
  });
});

describe("deriving", () => {
  const other = "docs/specs/2026-03-01-links-design.md";

  it("takes the newest approved spec, and refuses a tie", () => {
    const files = {
      [SPEC]: specText(),
      "docs/specs/2026-01-01-old-design.md": `${specText()}\`\`\`\n## never closed\n`,
      "docs/specs/2026-04-01-next-design.md": specText({ status: "draft" }),
    };
    expect(newestApprovedSpec(folderWith(files))).toBe(SPEC);
    expect(() => newestApprovedSpec(folderWith({ ...files, [other]: specText() }))).toThrow(`any of ${other}, ${SPEC}`);
  });

  it("prefers the plan's Spec line to its name, and refuses a tie", () => {
    const [linked, later] = ["docs/plans/x.md", "docs/plans/2026-03-04-slugs.md"];
    const unlinked = planText({ spec: "" });
    const link = planText({ spec: `\`${SPEC}\` (status: approved, commit \`abc\`)` });
    expect(matchingPlan(folderWith({ [PLAN]: unlinked, [linked]: link }), SPEC)).toBe(linked);
    expect(matchingPlan(folderWith({ [PLAN]: unlinked, [later]: unlinked }), SPEC)).toBe(PLAN);
    expect(matchingPlan(folderWith({ [later]: unlinked }), SPEC)).toBe(later);
    expect(() => matchingPlan(folderWith({ [PLAN]: planText({ spec: other }) }), SPEC)).toThrow("No plan");
    expect(() => matchingPlan(folderWith({ [PLAN]: link, [linked]: link }), SPEC)).toThrow("--plan");
  });

  it.each([
    ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
    ["a BOM", (text) => `\ufeff${text}`],
    ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
    ["moved colons and capitals", (text) => text.replaceAll(":**", "**:").replace("Goals", "GOALS")],
  ])("reads files saved with %s", (_, save) => {
    const root = folderWith({ [SPEC]: save(specText()), [PLAN]: save(planText()) });
    expect(readSpec(root, newestApprovedSpec(root))).toEqual(parseSpec(specText(), SPEC));
    expect(readPlan(root, matchingPlan(root, SPEC), SPEC)).toEqual(parsePlan(planText(), PLAN));
  });
});

describe.skipIf(!hasSamples)("real specs and plans", () => {
  const skill = (name) => `skills/${name}/SKILL.md`;
  const [session, score] = ["session", "score"].map((name) => [`evals/${name}.mjs`, `tests/eval-${name}.test.mjs`]);

  it.each([
    {
      name: "2026-08-05-plan-skill",
      goals: "measurement:0 ".repeat(5).trim(),
      nonGoals: 5,
      steps: [5, 5, 5, 5, 5, 4, 6],
      files: [
        ...[session, session, score, score],
        [skill("plan"), "CLAUDE.md", "README.md"],
        ["evals/scenarios.json"],
        ["tests/plan-clauses.test.mjs", ...score, "docs/plans/2026-08-05-plan-skill.md"],
      ],
    },
    {
      name: "2026-08-08-verify-integration",
      goals: `measurement:1 text:0 measurement:0 text:0 text:0 ${"measurement:0 ".repeat(4)}measurement:1`,
      nonGoals: 7,
      steps: [4, 6, 8],
      files: [[skill("verify")], [skill("verify"), "CLAUDE.md", "README.md", "AGENTS.md"], [skill("verify")]],
    },
    {
      name: "2026-11-22-parallel-exec",
      goals: "text:1 commands:2 text:0 text:0 commands:2 commands:1",
      nonGoals: 4,
      steps: [5, 7, 3],
      files: [[skill("plan")], [skill("exec"), "README.md"], [skill("decide")]],
    },
  ])("reads $name", ({ name, ...expected }) => {
    const root = fs.realpathSync(path.join(SAMPLES, "vibekit"));
    const spec = readSpec(root, `docs/specs/${name}-design.md`);
    const plan = readPlan(root, matchingPlan(root, spec.path), spec.path);
    expect([plan.path, ...spec.notes, ...plan.notes]).toEqual([`docs/plans/${name}.md`]);
    expect({
      goals: goalsOf(spec)
        .map((goal) => `${presumed(goal)}:${goal.literal.commands.length}`)
        .join(" "),
      nonGoals: spec.nonGoals.length,
      steps: plan.tasks.map(({ steps }) => steps),
      files: plan.tasks.map(({ files }) => files),
    }).toEqual(expected);
  });
});

describe("criteria outside the goals", () => {
  it("are named, since they are not walked", () => {
    const { goals, notes } = parseSpec("## Goals\n- One\n• Two\n\n## Done when\n- It builds\n", "s.md");
    expect(goals.map(({ text }) => text)).toEqual(["One", "Two"]);
    expect(notes).toEqual(["The criteria at s.md:6 are not under Goals, so they were not walked."]);
  });
});
