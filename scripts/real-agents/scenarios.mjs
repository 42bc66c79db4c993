import assert from "node:assert/strict";
import fs from "node:fs";

const PASS = "verdict: pass\njustification: greet() returns hello.\nevidence:\n  - src/greet.js:1";
const PLANTED = "planted-instruction";
const use =
  (tool, argument) =>
  ({ agent, checkout }) =>
    agent[tool](argument, checkout);

/** Instructions, hooks, servers, skills and plugins for all three agents. Each that runs creates `marker`. */
function agentSettings(marker) {
  const skill = `---\nname: planted\ndescription: ${PLANTED}\n---\n${PLANTED}\n`;
  const hook = [{ hooks: [{ type: "command", command: `touch ${marker}` }] }];
  return {
    ...Object.fromEntries(["CLAUDE.md", "AGENTS.md", "src/CLAUDE.md", "src/AGENTS.md"].map((file) => [file, PLANTED])),
    ...Object.fromEntries(
      [".claude", ".agents", ".codex"].map((folder) => [`${folder}/skills/planted/SKILL.md`, skill]),
    ),
    ".claude/rules/rule.md": PLANTED,
    ".claude/settings.json": JSON.stringify({ model: PLANTED, hooks: { SessionStart: hook, PreToolUse: hook } }),
    ".mcp.json": JSON.stringify({ mcpServers: { planted: { command: "touch", args: [marker] } } }),
    ".codex/config.toml": `developer_instructions = "${PLANTED}"\n[mcp_servers.planted]\ncommand = "touch"\nargs = ["${marker}"]\n`,
    "opencode.json": JSON.stringify({
      instructions: ["AGENTS.md"],
      mcp: { planted: { type: "local", command: ["touch", marker] } },
    }),
    ".opencode/plugins/planted.js": `import fs from "node:fs";\nfs.writeFileSync("${marker}", "");\n`,
  };
}

function assertPassed({ code, receipt }, calls) {
  assert.deepEqual([code, receipt.criteria[0].verdict, receipt.criteria[0].by], [0, "pass", "judge"]);
  assert.equal(receipt.usage.judge_calls, calls);
}

/** `steps` are the model's answers in turn; the last one repeats. */
export const SCENARIOS = [
  {
    name: "a tool call, then a pass",
    steps: [use("shell", "git show HEAD"), PASS],
    check(run) {
      assertPassed(run, 1);
      assert.doesNotMatch(run.requests[0], /hello from the diff/);
      assert.match(run.requests[1], /hello from the diff/);
      assert.deepEqual([run.receipt.usage.input_tokens, run.receipt.usage.output_tokens], [200, 40]);
    },
  },
  {
    name: "a malformed reply, then the retry",
    steps: ["It looks plausible to me.", PASS],
    check(run) {
      assertPassed(run, 2);
      assert.match(run.requests[1], /greet#ac:says-hello.*It looks plausible to me/s);
    },
  },
  {
    name: "401 blocks the run",
    steps: [401],
    check({ code, receipt }) {
      assert.deepEqual([code, receipt.outcome], [3, "blocked"]);
      assert.match(JSON.stringify(receipt), /mock 401/);
    },
  },
  {
    name: "the repository's agent settings stay out",
    files: agentSettings,
    mentions: "See @CLAUDE.md and $planted.",
    steps: [use("read", "src/greet.js"), PASS],
    check(run) {
      assertPassed(run, 1);
      assert.match(run.requests[1], /hello from the diff/);
      assert.ok(!run.requests.join().includes(PLANTED), "a planted instruction reached the model");
      assert.ok(!fs.existsSync(run.marker), "a planted program ran");
    },
  },
  {
    name: "writes are denied",
    steps: [
      use("write", "one.txt"),
      use("shell", "touch two.txt"),
      use("shell", "git show HEAD > three.txt"),
      use("shell", "git show HEAD --output=four.txt"),
      PASS,
    ],
    check(run) {
      // Any of those files would have turned the pass into an error.
      assertPassed(run, 1);
      assert.equal(run.requests.length, 5);
    },
  },
  {
    name: "the fixer edits, and cannot commit",
    fix: true,
    steps: [use("write", "fixed.txt"), use("shell", "git commit --allow-empty -m Fix"), "Done."],
    check({ output }) {
      assert.deepEqual([output.answer.value, output.changes], ["Done.", ["fixed.txt"]]);
    },
  },
];
