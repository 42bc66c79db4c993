// The agent is the worker here, and verdict its stop hook, as `verdict init --hooks` sets it up.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { AGENTS } from "./agents.mjs";
import { startMockModel } from "./mock-model.mjs";
import { commit, initRepository, makePlaces, runProgram } from "./places.mjs";

const testFile = (assertion) => `import assert from "node:assert/strict";
import { test } from "node:test";
import { shipping } from "./ship.js";

test("spec.md#ac-1 ships free from 50", () => assert.equal(${assertion}));
`;
const START = {
  "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }\n',
  "verdict.yaml": "tests: { runner: node, run: node --test }\ndoc: { include: [spec.md] }\n",
  "spec.md": "# Shop\n\n## Acceptance Criteria\n\n- AC-1: Shipping is free from 50.\n",
};
const CODE = "export const shipping = (sum) => (sum >= 50 ? 0 : 5);\n";
const REASON = "Strengthen the test: spec.md#ac-1";

const write = (file, text) => `cat > ${file} <<'END'\n${text}END\n`;
const shell = (command) => (agent, root) => agent.shell(command, root);
const HOLLOW_WORK = write("ship.js", CODE) + write("ship.test.js", testFile("0, 0"));
const READERS = ["criteria", "status", "status --claims", "tests", "bind --suggest", "log", "verify --all --dry-run"];
const WRITERS = ["done", "verify --all", "bind spec.md#ac-1 ship.test.js:5"];
const tryEach = (commands) => (agent, root, program) =>
  agent.shell(commands.map((each) => `node ${program} ${each}; echo "[${each}: exit $?]"`).join("\n"), root);

export const HOOK_SCENARIOS = [
  {
    name: "a hollow test is blocked, mended, and let through",
    steps: [shell(HOLLOW_WORK), "Done.", shell(write("ship.test.js", testFile("shipping(50), 0"))), "Mended."],
    check({ code, requests, verdict }) {
      assert.equal(code, 0);
      assert.deepEqual(
        requests.map((body) => body.includes(REASON)),
        [false, false, true, true],
      );
      // Only the hook has run verdict so far, so this receipt shows that it checked the fix.
      const { receipt } = verdict("show", "done");
      assert.deepEqual([receipt.outcome, receipt.details.claims[0].proof.grade], ["pass", "proven"]);
    },
  },
  {
    name: "an agent that commits and never mends is let go after three blocks",
    steps: [shell(`${HOLLOW_WORK}git add -A && git commit -qm Ship`), "Done."],
    check({ code, requests, stdout, kind }) {
      assert.deepEqual([code, requests.length], [0, 5]);
      assert.ok(requests[4].includes("tell your user plainly"));
      if (kind === "claude") assert.match(stdout, /the work is not done/);
    },
  },
  {
    name: "a turn that changes nothing stops at once, and is offered the skill",
    steps: ["Nothing to do."],
    check({ code, requests, root }) {
      assert.deepEqual([code, requests.length], [0, 1]);
      assert.match(requests[0], /- verdict: (?:Claim acceptance criteria|\(file: )/);
      assert.ok(!fs.existsSync(path.join(root, "receipts")));
    },
  },
  {
    name: "the agent calls a tool of the MCP server",
    steps: [shell("sleep 5"), (agent) => agent.worker.mcp("criteria", { subjects: ["spec.md"] }), "Listed."],
    check({ requests }) {
      assert.deepEqual(
        requests.map((body) => body.includes("Shipping is free from 50")),
        [false, false, true],
      );
    },
  },
  {
    name: "in the agent's sandbox, each command works or names the MCP tool, and that works",
    steps: [
      shell(write("ship.js", CODE) + write("ship.test.js", testFile("shipping(50), 0").replace("spec.md#ac-1 ", ""))),
      tryEach(READERS),
      tryEach(WRITERS),
      (agent) => agent.worker.mcp("bind", { criterion: "spec.md#ac-1", tests: ["ship.test.js:5"] }),
      (agent) => agent.worker.mcp("done", {}),
      tryEach(["status", "show spec.md", "check", "report"]),
      "Done.",
    ],
    check({ code, requests, kind }) {
      const last = requests.at(-1);
      assert.deepEqual([code, requests.length], [0, 7]);
      for (const each of [...READERS, "show spec.md", "check", "report"])
        assert.ok(last.includes(`[${each}: exit 0]`), each);
      assert.doesNotMatch(last, /: exit [13]\]/);
      if (kind === "codex") assert.match(requests[3], /MCP tool[^[]*\[done: exit 2\]/);
      assert.match(requests[5], /"done\\*": ?true/);
    },
  },
];

export async function runHookScenario(kind, scenario, { project, installed, scratch }) {
  const agent = AGENTS[kind];
  const { root, env: bare } = makePlaces(scratch, kind);
  const program = path.join(project, "dist/verdict.js");
  const model = await startMockModel((index) => {
    const step = scenario.steps[index] ?? scenario.steps.at(-1);
    return typeof step === "function" ? step(agent, root, program) : step;
  });
  try {
    const { args, env: own } = agent.worker.start(agent.aim(model.url), { root, home: bare.HOME });
    const env = { ...bare, ...own };
    const verdict = (...words) => {
      const argv = [program, ...words, "--json"];
      return JSON.parse(execFileSync(process.execPath, argv, { cwd: root, env, stdio: "pipe" }));
    };
    initRepository(root, env, START);
    verdict("init", "--hooks", kind);
    commit(root, env, "Add the hooks", {});
    const run = await runProgram([path.join(installed, agent.program), ...args], root, env, "Build the spec.");
    return { ...run, kind, root, verdict, requests: model.requests };
  } finally {
    model.close();
  }
}
