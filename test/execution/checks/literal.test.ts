import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readLiteral } from "../../../src/execution/checks/literal.ts";
import { runLiteral } from "../../../src/execution/checks/run-literal.ts";
import { hasSamples, MADE_UP, SAMPLES } from "../../support/repo.ts";
import { checkContext } from "./support.ts";

const commandsOf = (text, options) => readLiteral(text, options).commands.map(({ command }) => command);

describe("reading", () => {
  it.each([
    ["`npm test`", ["npm test"]],
    ["Run `make`.", ["make"]],
    ["- **Slugs are safe.** Observable: `npm test` exits 0.", ["npm test"]],
    ["Safe, observable success criterion: `npm test` passes", ["npm test"]],
    ["`npm test` and `npm run lint` exit 0.", ["npm test", "npm run lint"]],
    ["`npm test` exits 0; `make` succeeds, and `./check.sh` passes", ["npm test", "make", "./check.sh"]],
    ["`node a.js` prints `ok` and `npm test` exits 0", ["node a.js", "npm test"]],
    ["Observable:\n  `wc -l\n  a.md` is at\n  most 225. <!-- was `rm x` exits 0 -->", ["wc -l a.md"]],
    ["``grep -c '`x`' a.md`` → 0 (baseline 2)", ["grep -c '`x`' a.md"]],
    ["`grep -c '<div>' a.html` ≥ 1", ["grep -c '<div>' a.html"]],
    ["**AC1:** `make` passes", ["make"]],
    ["`for f in a b; do test -f $f; done`", ["for f in a b; do test -f $f; done"]],
    ["`mytool check` exits 0", ["mytool check"]],
    ["```sh\n# both\nnpm test\nmake \\\n all\n```", ["npm test", "make  all"]],
    ["```bash\ncd app\nnpm test\n```", ["set -e\ncd app\nnpm test"]],
  ])("settles %j", (text, commands) => {
    expect(commandsOf(text)).toEqual(commands);
    expect(readLiteral(text)).toMatchObject({ settles: true, rest: "", unrunnable: [] });
  });

  it.each([
    ["`npm test` exits 0 with every new case passing", "with every new case passing"],
    ["`grep -c x a.md` prints at least 1, and the file states both rules.", "the file states both rules."],
    ["`a.json` parses as JSON, and `npm test` exits 0", "`a.json` parses as JSON"],
    ["`npm test` exits 0 and 3 files are written", "3 files are written"],
    ["`npm test` exits 0 and 表示される", "表示される"],
  ])("runs the command of %j and leaves the rest", (text, rest) => {
    expect(commandsOf(text)).toHaveLength(1);
    expect(readLiteral(text)).toMatchObject({ settles: false, rest });
  });

  it.each([
    "`README.md` states the rule.",
    "`tests/a.test.mjs` passes",
    "`slug()` returns 0",
    "`count` is at least 1",
    "`/api/health` returns 200",
    "`curl -s localhost/health` returns 200",
    "`wc -l <file>` is at most 40",
    "`cat {file}` exits 0",
    "`grep -c foo` → 0",
    "`grep -A 2 foo` finds no match",
    "`wc -l` is at most 40",
    "`grep -c '`x`' a.md` → 0",
    "`grep foo a.md` returns the heading",
    "`grep foo a.md` returns 0",
    "`node a.js` exits 1 when the file is missing",
    "`node a.js` exits 0, run in another directory",
    "`npm test` exits 0 or `make` exits 0",
    "`npm test` passes the flag on",
    "`node a.js` prints 5 warnings",
    "the `npm publish` step is removed",
    "`npm publish` is removed",
    "It never runs `rm -rf x`",
    "Do not run `npm install`.",
    "Given an empty cart, `node a.js` exits 1",
    "Given a tag\nWhen it is pushed\nThen: `npm publish` exits 0",
    "If it is broken and `npm test` exits 1, the hook blocks",
    "Before the fix: `npm test` fails",
    "~~`npm test` exits 0~~",
    "This must fail:\n```sh\nnode a.js\n```",
    "```sh\n$ node a.js\n42\n```",
    "```js\nrun()\n```",
  ])("runs nothing for %j", (text) => {
    expect(readLiteral(text)).toMatchObject({ commands: [], settles: false });
    expect(readLiteral(text, { bareCommands: true }).commands).toEqual([]);
  });

  it("names what cannot be run as written", () => {
    expect(readLiteral("`npm test` exits 0 and `wc -l <file>` is under 9")).toMatchObject({
      commands: [{ command: "npm test" }],
      unrunnable: ["wc -l <file>"],
      settles: false,
    });
  });

  it("takes a bare command beside other words only on request", () => {
    const text = "`npm test`, and the page loads";
    expect([commandsOf(text), commandsOf(text, { bareCommands: true })]).toEqual([[], ["npm test"]]);
  });

  it("never throws, and never settles with a condition left", () => {
    const piece = fc.constantFrom(
      ..."`npm test`|`grep -c x a`|`|```sh\n|\n|exits 0|→|and|,|.|after|${|'|**|3".split("|"),
    );
    const text = fc.array(fc.oneof(piece, fc.string({ maxLength: 4 })), { maxLength: 14 }).map((all) => all.join(" "));
    fc.assert(
      fc.property(text, (words) => !readLiteral(`${words} the moon is cheese`.replaceAll("```sh", "")).settles),
      { seed: 1, numRuns: 1500 },
    );
    fc.assert(
      fc.property(text, (words) => readLiteral(words).commands.every(({ expectations }) => expectations.length > 0)),
      { seed: 2, numRuns: 1500 },
    );
  });

  const shapes = (texts) =>
    texts.map((text) => readLiteral(text)).map((l) => `${l.commands.length}${l.settles ? "" : "+"}`);

  it.skipIf(!hasSamples)("reads the real clauses and goals", () => {
    const read = (file) => fs.readFileSync(path.join(SAMPLES, file), "utf8");
    const clauses = (plan) =>
      [...read(`vibekit/docs/plans/${plan}.md`).matchAll(/^### Task \d.*?→ verify:(.*)/gm)].map((m) => m[1]);
    expect(shapes(clauses("2026-08-05-plan-skill"))).toEqual(["1", "1+", "1+", "1+", "4", "1+", "1+"]);
    expect(shapes(clauses("2026-08-08-verify-integration"))).toEqual(["2", "3", "5"]);
    expect(shapes(clauses("2026-11-22-parallel-exec"))).toEqual(["2", "4", "2"]);
    const goals = read("vibekit/docs/specs/2026-11-22-parallel-exec-design.md").split(/^## (?:Non-g|G)oals/m)[1];
    expect(shapes(goals.trim().split("\n"))).toEqual(["1+", "2", "0+", "0+", "2", "1"]);
  });

  it("reads an issue's criteria", () => {
    const criteria = JSON.parse(fs.readFileSync(path.join(MADE_UP, "docket/show.json"), "utf8")).data.description.match(
      /^- \[ \].*/gm,
    );
    expect(shapes(criteria)).toEqual(["1", "1", "1", "0+", "0+", "0+"]);
  });
});

describe("running", async () => {
  const scripts = { three: "echo 3", bad: "exit 1" };
  const context = await checkContext({
    "a.md": "x\nx\ny\n",
    "b.md": "y\n",
    "app/c.md": "",
    "package.json": { scripts },
  });

  it.each([
    ["`grep -c z a.md` → 0 (baseline 2)", "passed"],
    ["`grep -c x a.md` → 0", "failed"],
    ["`grep -c x a.md` → ≥2", "passed"],
    ["`grep -c x a.md` ≤ 1", "failed"],
    ["`grep -c x a.md` returns 2", "passed"],
    ["`grep -c z a.md` is at least 1", "failed"],
    ["`grep -c z a.md` finds no match", "passed"],
    ["`grep -c x a.md` finds at least 2 matches", "passed"],
    ["`grep -c z a.md b.md` prints 0", "passed"],
    ["`grep -c x a.md b.md` prints 0", "failed"],
    ["`grep -c x a.md b.md` is at least 1", "unobserved"],
    ["`grep -n z a.md` returns **zero** hits", "passed"],
    ["`grep -n x a.md` → 0 hits", "failed"],
    ["`grep y a.md` returns a hit", "passed"],
    ["`grep -q x a.md` finds no match", "failed"],
    ["`grep -q z a.md` exits 1", "passed"],
    ["`grep z a.md | wc -l` is at most 0", "passed"],
    ["`wc -l a.md` is at most 3", "passed"],
    ["`wc -l < a.md` is under 3", "failed"],
    ["`test -f a.md && grep -q x a.md` succeeds", "passed"],
    ["`test -f no.md` exits 0", "failed"],
    ["`test -f no.md` exits non-zero", "passed"],
    ["`test -f no.md` exits 0 or 1", "passed"],
    ["`test -f made` exits 0 after `sh -c 'touch made'`", "passed"],
    ["`test -f a.md` exits 0 after `sh -c 'exit 1'`", "unobserved"],
    ["`test -f c.md` exits 0 in `app/`", "passed"],
    ["`test -f c.md` exits 1 in `gone/`", "unobserved"],
    ["`echo '# pass 80'` reports `pass 8`", "failed"],
    ["`echo '# pass 8'` exits 0 and reports at least 8 tests passing", "passed"],
    ["`echo '1 failed, 7 passed'` reports at least 8 tests passing", "failed"],
    ["`echo hello` reports at least 8 tests passing", "unobserved"],
    ["`echo all up to date` exits 0 printing `up to date`", "passed"],
    ["`echo not up to date` prints `up to date`", "failed"],
    ["`grep -l y a.md b.md` returns only `a.md`", "failed"],
    ["`npm run three` prints 3", "passed"],
    ["`echo all checks passed; exit 1` passes", "failed"],
    ["`echo 3; exit 1` prints 3", "unobserved"],
    ["```sh\ngrep -c z a.md # → 0\n```", "passed"],
    ["```sh\ncd app\nfalse\ntrue\n```", "failed"],
    // An error also prints nothing and exits non-zero.
    ["`grep x gone.md` → 0 hits", "unobserved"],
    ["`grep -s x gone.md` exits non-zero", "unobserved"],
    ["`grep -c x gone.md` prints 0", "unobserved"],
    ["`! grep -q x gone.md` exits 0", "unobserved"],
    ["`grep -s x gone.md | wc -l` is 0", "unobserved"],
    ["`cat gone.md | grep -c x` prints 0", "unobserved"],
    ["`test -f gone.md && grep x gone.md` finds no match", "unobserved"],
    ["`node gone.js` exits 1", "unobserved"],
    ["`no-such-tool --check` exits 0", "unobserved"],
    ["`no-such-tool --check` exits non-zero", "unobserved"],
    ["`no-such-tool --list 2>/dev/null | wc -l` prints 0", "unobserved"],
    ["`no-such-tool --list || true` exits 0", "unobserved"],
    ["`npm run gone` exits non-zero", "unobserved"],
    ["`npm run -s gone` exits 0", "unobserved"],
    ["`npm run gone --if-present` exits 0", "unobserved"],
    ["`sh -c 'kill -9 $$'` exits non-zero", "unobserved"],
    ["`npm run bad` exits non-zero", "passed"],
    ["`sh -c 'exit 1' | tail -1` exits 0", "failed"],
    ["`sh -c 'echo usage; exit 2' | grep -q usage` exits 0", "passed"],
    ["`node -p '\"x\\n\".repeat(2e6)'` prints at most 1,000,000 lines", "unobserved"],
  ])("%j is %s", async (text, status) => {
    const { commands, settles } = readLiteral(text);
    expect([commands.length, settles]).toEqual([1, true]);
    const result = await runLiteral(context, commands[0]);
    expect(result.status, result.summary).toBe(status);
  });

  it("says what was seen and what was expected", async () => {
    expect(await runLiteral(context, readLiteral("`wc -l a.md` is at most 2").commands[0])).toMatchObject({
      summary: "`wc -l a.md` printed 3 (expected: is at most 2)",
      rerun: "wc -l a.md",
      evidence: [{ kind: "output" }],
    });
  });
});
