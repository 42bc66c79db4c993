import { describe, expect, it } from "vitest";
import { commandName, flagName } from "../../src/cli/command.ts";
import { COMMANDS } from "../../src/cli/commands.ts";
import { passingRepo } from "../support/feature.ts";
import { tempRepo } from "../support/repo.ts";

// What programs are written against. Add to these lists; never take from them.

const FLAGS = {
  init: "--agents --judge --no-trial --hooks --remove",
  verify:
    "--all --stale --shard --dry-run --fresh --no-judge --ticket --range --criteria --command --as --paired --post --depth --base --plan --fix --full --prove",
  status: "--unbound",
  check: "--since --strict --proven --signed",
  show: "--id --full",
  log: "",
  watch: "--once --from-now",
  daemon: "--from-now",
  emit: "",
  wait: "--timeout",
  attest: "--approve --reject --note --yes --waive --not-testable --key",
  rebuild: "--check --force",
  audit: "--since",
  report: "--format --since --output",
  review: "--against --pr --dry-run",
  challenge: "--intent --dry-run",
  integrate: "",
  bind: "--suggest --remove --fix",
  done: "--since --fresh --summary --sarif",
  hook: "--deadline --host",
  mcp: "--deadline",
  criteria: "",
  tests: "",
  sign: "--key",
  ledger: "",
};

const EXPORTS = [
  "Interrupted Refusal attest audit check emit init log plan rebuild report show status unbound verify wait watch",
  "approve bind clean criteria done fixBindings integrate pack sign suggest tests",
  "daemonLogs daemonStatus startDaemon stopDaemon hookPush hookStart hookStop mcp removeHooks",
].join(" ");

const RECEIPT =
  "format id gate subject revision short_revision inputs started_at finished_at triggers event_uuid parents outcome label findings unseen usage evidence details digest";
const CRITERION = "id text commits verdict by justification evidence";
const under = (prefix, keys) =>
  keys
    .split(" ")
    .map((key) => `${prefix}.${key}`)
    .join(" ");
const RUN = `refusals ${under("receipts.0", RECEIPT)} ${under("receipts.0.criteria.0", CRITERION)}`;

const NEXT = under("next.0", "do criterion text at why run");

const JSON_KEYS = [
  [
    "verify shop/cart --dry-run",
    0,
    `refusals skipped judge_calls plans.0.subject ${under("plans.0.criteria.0", "id commits by")}`,
  ],
  ["check", 1, `ok ${under("subjects.0", "gate subject ok freshness problems.0.message")}`],
  ["wait shop/cart --timeout 0.01", 3, "receipts refusals"],
  ["verify shop/crat", 2, `receipts ${under("refusals.0", "subject code message")}`],
  ["verify shop/cart", 0, `skipped ${RUN}`],
  ["wait shop/cart", 0, RUN],
  [
    "status",
    0,
    under(
      "subjects.0",
      "gate subject outcome freshness label counts revision finished_at receipt_path changed damaged",
    ),
  ],
  ["status --unbound", 0, "unbound"],
  ["show", 0, "receipt.id freshness evidence"],
  ["log", 0, "receipts.0.id damaged"],
  ["emit implement.completed shop/cart", 0, "name version uuid timestamp actor artifact payload.feature_slug"],
  ["rebuild", 0, "ok unchanged drift damaged"],
  ["audit", 0, "ok receipts evidence problems"],
  ["daemon status", 1, "running queue"],
  ["nonsense", 2, "error.code error.message"],
];

// These run in order, in a repository with a spec and one test that is not yet bound.
const BINDING_JSON_KEYS = [
  ["tests", 0, under("tests.0", "id file line criteria")],
  ["criteria spec.md", 0, `unseen ${under("criteria.0", "id text at tests")}`],
  ["bind --suggest spec.md", 0, under("suggestions.0", "criterion text tests.0.id tests.0.score")],
  ["bind spec.md#ac-1 cart.test.mjs:4", 0, ""],
  ["done", 1, `done review doubts receipts ${under("totals", "proven unproven failing open")} ${NEXT}`],
];

async function expectJson(repo, commands) {
  for (const [command, code, keys] of commands) {
    const run = await repo.verdict(...command.split(" "), "--json");
    expect(run.code, command).toBe(code);
    for (const key of keys.split(" ").filter(Boolean)) expect(run.json, command).toHaveProperty(key);
  }
}

describe("the public surface", () => {
  it.each(Object.entries(FLAGS))("has the command %s, with its flags", (name, flags) => {
    const command = COMMANDS.find((candidate) => commandName(candidate) === name);
    expect((command.flags ?? []).map(flagName)).toEqual(expect.arrayContaining(flags.split(" ").filter(Boolean)));
  });

  it("has the library's exports, which work on a repository", async () => {
    const library = await import("../../dist/index.js");
    expect(Object.keys(library)).toEqual(expect.arrayContaining(EXPORTS.split(" ")));
    const cwd = passingRepo().root;
    expect(await library.verify({ cwd, gate: "feature", subjects: ["shop/cart"] })).toMatchObject({
      receipts: [{ outcome: "pass" }],
    });
    expect(await library.check({ cwd, strict: true })).toMatchObject({ ok: true });
    await expect(library.status({ cwd, subjects: ["nope"] })).rejects.toBeInstanceOf(library.Refusal);
  });

  it("has each command's exit code and JSON keys", () => expectJson(passingRepo(), JSON_KEYS));

  it("has those of the commands that bind tests and ask whether work is done", () => {
    const repo = tempRepo({
      "spec.md": "# Cart\n\n## Acceptance Criteria\n\n- AC-1: The total multiplies the price by the quantity.\n",
      "cart.mjs": "export const total = (price, quantity) => price + quantity;\n",
      "cart.test.mjs": `import assert from "node:assert";
import test from "node:test";
import { total } from "./cart.mjs";
test("the total multiplies price and quantity", () => assert.equal(total(2, 3), 6));
`,
      "verdict.yaml": { tests: [{ runner: "node", run: "node --test" }] },
    });
    return expectJson(repo, BINDING_JSON_KEYS);
  });
});
