import fs from "node:fs";
import path from "node:path";
import Ajv from "ajv";
import addFormats from "ajv-formats";
import { expect } from "vitest";
import { MADE_UP } from "../../support/repo.ts";

export const sample = (name) => fs.readFileSync(path.join(MADE_UP, "wave", name), "utf8");
export const cited = () => ({ verdict: "pass", justification: "seen", evidence: ["src/greet.js:1"] });

const ajv = addFormats(new Ajv({ strict: false }));
const schemas = ["base", "verifier"].map((name) => ajv.compile(JSON.parse(sample(`schemas/${name}.schema.json`))));

/** Holds a view to the workflow's two schemas and to the rule of each of its checking scripts. */
export function expectValidView(view) {
  for (const validate of schemas) expect(validate(view) ? [] : validate.errors).toEqual([]);
  expect(view).toMatchObject({ receipt_type: "verifier", module: "verifier", task_id: expect.any(String) });
  expect(Date.parse(view.verified_at)).toBeGreaterThan(0);
  expect(view.checks.map(({ id }) => id)).toEqual(view.checks_run);
  expect(view.status === "FAIL").toBe(view.verdict !== "PASS");
  if (view.status !== "PASS") expect(view.failure_reason).toMatch(/\w/);
  for (const id of view.checks_passed)
    expect(view.evidence.some((line) => line.startsWith(`${id}: `) && line.length > id.length + 2)).toBe(true);
  // Each piece of advice gives the fault, the right result and the place.
  if (view.verdict === "FAIL")
    for (const line of view.fix_recommendation.split("\n"))
      expect(line).toMatch(/^\[P[01].*\] \S.*\. \S.*\. Where: \S/);
}

/** Runs a command that writes a verdict, and gives its exit code, receipt and checked view. */
export async function run(repo, ...args) {
  const { code, json } = await repo.verdict(...args, "--json");
  const [receipt] = json.receipts;
  if (!receipt) return { code, refusal: json.refusals[0] };
  const file = repo.events("verify.completed").at(-1).payload.report_path;
  expect(file).toMatch(/\/verification-wave-\d+-\d{8}T\d{6}Z\.json$/);
  const view = JSON.parse(repo.read(file));
  expectValidView(view);
  return { code, receipt, view };
}

export const verify = (repo, wave = 1, ...flags) => run(repo, "verify", "wave", String(wave), ...flags);
export const attest = (repo, decision, ...flags) =>
  run(repo, "attest", "wave", "1", `--${decision}`, "--yes", ...flags);
