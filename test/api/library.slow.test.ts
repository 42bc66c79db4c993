import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { beforeAll, expect, it } from "vitest";
import { commandName } from "../../src/cli/command.ts";
import { COMMANDS } from "../../src/cli/commands.ts";
import { PROJECT, tempFolder, tempRepo } from "../support/repo.ts";

const PAGE = fs.readFileSync(path.join(PROJECT, "docs/library.md"), "utf8");
const EXAMPLES = [...PAGE.matchAll(/```ts\n(.*?)```\n\n```\n(.*?)```/gs)];

// Uses every name that the first release exported, in the ways that its types allowed.
const FIRST_RELEASE = `
import type { AttestOptions, Audited, CallOptions, Checked, CheckOptions, Decision, Evidence, Finding, Initialised,
  InitOptions, Logged, Outcome, Planned, RebuildOptions, Rebuilt, Receipt, Reported, ReportOptions, Selection, Settings,
  Shown, StrictEvent, SubjectStatus, UnboundCriterion, Verdict, Verified, VerifyOptions, WatchOptions } from "verdict-ledger";
import { attest, audit, check, emit, Interrupted, init, log, plan, Refusal, rebuild, report, show, status, unbound,
  verify, wait, watch } from "verdict-ledger";

class OwnRefusal extends Refusal {}
const refusal: Refusal = new OwnRefusal("OWN_CODE", "No.");
export const options: VerifyOptions = {
  onReceipt(receipt, project) {
    if (refusal.code === "ANY_TEXT") throw refusal;
    console.log(receipt.id, project.root, project.settings.judge?.kind, project.cwd);
  },
};
`;

// Bases and lists that exported types are built from. Callers meet their members, and have no use for their names.
const BUILDING_BLOCKS = ["Activity", "ChoiceOptions", "FORMATS", "Outlook", "PassOptions", "STATES", "State"];

const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, encoding: "utf8" });

let repo;
let declarations;

beforeAll(() => {
  // The build that the other tests share has no types.
  const outDir = tempFolder();
  const script = `(await import("tsdown")).build({ outDir: process.argv[1], dts: true, logLevel: "error" })`;
  run(PROJECT, process.execPath, "--input-type=module", "-e", script, outDir);
  declarations = fs.readFileSync(path.join(outDir, "index.d.ts"), "utf8");

  repo = tempRepo({
    ".gitignore": "node_modules\nconsumer\n",
    "package.json": { type: "module" },
    "verdict.yaml": { tests: { runner: "node", run: "node --test" } },
    "docs/cart.md": "# Cart\n\n## Acceptance Criteria\n\n- AC-1: The cart holds what was added.\n",
    "src/cart.js": "export function add(cart, item) {\n  return [...cart, item];\n}\n",
    "test/cart.test.js": `import assert from "node:assert";
import { test } from "node:test";
import { add } from "../src/cart.js";
test("holds what was added", () => assert.deepEqual(add([], "tea"), ["tea"]));
`,
  });
  for (const part of ["package.json", "dist", "schemas"]) {
    fs.cpSync(path.join(PROJECT, part), repo.path(`node_modules/verdict-ledger/${part}`), { recursive: true });
  }
  repo.write({ "node_modules/verdict-ledger/dist/index.d.ts": declarations });
});

it("declares only types that it exports or that the schemas define", () => {
  const exported = declarations.slice(declarations.lastIndexOf("export {")).match(/[\w$]+/g);
  const declared = declarations
    .split("//#region ")
    .filter((region) => !region.startsWith("src/generated/"))
    .flatMap((region) => region.match(/(?<=^(?:declare \w+|interface|type) )[\w$]+/gm) ?? []);
  expect(declared).toContain("Verified");
  expect(declared.filter((name) => !exported.includes(name) && !BUILDING_BLOCKS.includes(name))).toEqual([]);
});

it("has a call for each command, and its page names them all", async () => {
  const calls = Object.keys(await import("../../dist/index.js")).filter((name) => /^[a-z]/.test(name));
  const listed = [...PAGE.matchAll(/(\w+)\(\) {2,}([a-z]+)/g)];
  expect(listed.map(([, call]) => call).sort()).toEqual(calls.sort());
  const commands = [...listed.map(([, , command]) => command), "review", "challenge"];
  expect(commands).toEqual(expect.arrayContaining(COMMANDS.map(commandName)));
});

it("compiles the page's examples and the first release's uses without Node's types, and the examples print as shown", () => {
  const compilerOptions = { strict: true, module: "nodenext", target: "es2022", types: [], skipLibCheck: false };
  repo.write({
    "consumer/tsconfig.json": { compilerOptions },
    "consumer/first-release.mts": FIRST_RELEASE,
    ...Object.fromEntries(EXAMPLES.map(([, code], index) => [`consumer/${index}.mts`, code])),
  });
  run(repo.path("consumer"), path.join(PROJECT, "node_modules/.bin/tsc"));
  expect(EXAMPLES).toHaveLength(PAGE.match(/```ts/g).length);
  for (const [index, [, , output]] of EXAMPLES.entries()) {
    expect(run(repo.root, process.execPath, `consumer/${index}.mjs`)).toBe(output);
  }
});

it("starts and stops the daemon from another program", () => {
  const script = `import { startDaemon, stopDaemon } from "verdict-ledger";
    console.log((await startDaemon({ fromNow: true })).running, (await stopDaemon()).running);`;
  expect(run(repo.root, process.execPath, "--input-type=module", "-e", script)).toBe("true false\n");
});
