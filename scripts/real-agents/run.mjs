import { execFile, execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { AGENTS } from "./agents.mjs";
import { startMockModel } from "./mock-model.mjs";
import { SCENARIOS } from "./scenarios.mjs";

const FEATURE = `# Feature: Greet

**Status:** Implementing

## Acceptance Criteria

### AC: says-hello

**Given** a caller **When** greet() runs **Then** it returns a greeting
`;

/** Prints a line for each scenario with each agent; true if all held. */
export async function runScenarios({ names, ...places }) {
  if (Object.keys(os.networkInterfaces()).join() !== "lo") throw new Error("This must run with loopback only.");
  let failures = 0;
  for (const kind of names) {
    for (const scenario of SCENARIOS) {
      const run = await runScenario(kind, scenario, places);
      const label = `${kind} ${AGENTS[kind].version}: ${scenario.name}`;
      try {
        scenario.check(run);
        console.log(`ok      ${label}`);
      } catch (error) {
        failures++;
        console.log(`FAILED  ${label}\n${error.message.slice(0, 2_000)}\n${run.stderr}\n${run.stdout}`);
      }
    }
  }
  console.log(`${names.length * SCENARIOS.length - failures} of ${names.length * SCENARIOS.length} held.`);
  return failures === 0;
}

async function runScenario(kind, scenario, { project, installed, scratch }) {
  const agent = AGENTS[kind];
  const folder = fs.mkdtempSync(path.join(scratch, `${kind}-`));
  const [root, home, temp, marker] = ["repo", "home", "tmp", "marker"].map((name) => path.join(folder, name));
  for (const made of [root, home, temp]) fs.mkdirSync(made);
  const model = await startMockModel((index) => {
    const step = scenario.steps[index] ?? scenario.steps.at(-1);
    return typeof step === "function" ? step({ agent, checkout: findCheckout(home) }) : step;
  });
  try {
    const aim = agent.aim(model.url);
    const env = { PATH: process.env.PATH, HOME: home, TMPDIR: temp, ...identity(), ...aim.env };
    const judge = { kind, command: [path.join(installed, agent.program)], timeout: "3m", ...aim.judge };
    makeRepository(root, env, scenario.mentions, {
      "verdict.yaml": JSON.stringify({ judge }),
      "spec/features/greet/README.md": FEATURE,
      ...scenario.files?.(marker),
    });
    const argv = scenario.fix
      ? [path.join(scratch, "fixer/fix.mjs")]
      : [path.join(project, "dist/verdict.js"), "verify", "greet", "--json"];
    const { code, stdout, stderr } = await runNode(argv, root, env);
    const output = stdout.startsWith("{") ? JSON.parse(stdout) : {};
    return { code, stdout, stderr, output, receipt: output.receipts?.[0], requests: model.requests, marker };
  } finally {
    model.close();
  }
}

function identity() {
  const roles = ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "Test"],
    [`GIT_${role}_EMAIL`, "test@example.com"],
  ]);
  return Object.fromEntries(roles);
}

function makeRepository(root, env, mentions, files) {
  const git = (...args) => execFileSync("git", args, { cwd: root, env, stdio: "pipe" });
  const commit = (message, contents) => {
    for (const [file, text] of Object.entries(contents)) {
      fs.mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
      fs.writeFileSync(path.join(root, file), text);
    }
    git("add", "-A");
    git("commit", "-m", message);
  };
  git("init", "--initial-branch=main");
  commit("Start", files);
  commit(`Greet\n\n${mentions ?? ""}\n\nVerifies: greet#ac:says-hello`, {
    "src/greet.js": 'export const greet = () => "hello from the diff";\n',
  });
}

/** The run's isolated checkout, in the cache under its home folder. */
function findCheckout(home) {
  const cache = path.join(home, ".cache/verdict");
  const file = fs.readdirSync(cache, { recursive: true }).find((name) => name.endsWith("/verdict.yaml"));
  return path.dirname(path.join(cache, file));
}

function runNode(argv, cwd, env) {
  return new Promise((resolve) => {
    execFile(process.execPath, argv, { cwd, env }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}
