import { expect, it } from "vitest";
import { followFindings } from "../../../src/api/report/done-history.ts";

const ID = "spec.md#ac-1";
const FAILS = { severity: "error", kind: "fix_code", criterion: ID, summary: "5 is not 6" };
const BROKE = { severity: "error", kind: "fix_code", detail: "cart.test.js::adds", summary: "It broke." };
const EDIT = { what: "test_changed", at: "cart.test.js:3", before: "6", after: "5", why: "It was edited." };
const claim = (holds) => [{ criterion: ID, holds }];
const time = (minute) => `2026-01-01T00:0${minute}:00.000Z`;

function follow(answers, acceptedAt) {
  const receipts = answers.map(({ base = "a", claims = [], findings = [], ...rest }, index) => ({
    id: `run${index}`,
    subject: "work",
    finished_at: time(2 * index),
    findings,
    details: { base, claims },
    ...rest,
  }));
  const acceptance = acceptedAt && { id: "acceptance", finished_at: time(acceptedAt) };
  return followFindings(receipts, () => acceptance).map(
    ({ found, state, ended }) => `${found.receipt} ${state} ${ended?.receipt ?? "-"}`,
  );
}

const failing = { claims: claim(false), findings: [FAILS] };

it.each([
  ["stays open while it is found", [failing, failing], ["run0 open -"]],
  ["is fixed once its claim holds", [failing, failing, { claims: claim(true) }], ["run0 fixed run2"]],
  ["is fixed after a rebase too", [failing, { base: "b", claims: claim(true) }], ["run0 fixed run1"]],
  ["is not fixed by dropping the claim", [failing, {}], ["run0 unclaimed run1"]],
  ["is not fixed by measuring from a later base", [{ findings: [BROKE] }, { base: "b" }], ["run0 not checked run1"]],
  ["is found again", [{ findings: [BROKE] }, {}, { findings: [BROKE] }], ["run0 fixed run1", "run2 open -"]],
  [
    "is the same on another line",
    [{ review: [EDIT] }, { review: [{ ...EDIT, at: "cart.test.js:9" }] }],
    ["run0 open -"],
  ],
  ["is accepted with a signature", [{ review: [EDIT] }, { approved: [EDIT] }], ["run0 accepted run1"]],
  ["is no finding if it only warns", [{ findings: [{ ...FAILS, severity: "warning" }] }], []],
])("a finding %s", (_, answers, expected) => {
  expect(follow(answers)).toEqual(expected);
});

it("a review item is accepted when the person says so, before any later answer", () => {
  expect(follow([{ review: [EDIT] }], 1)).toEqual(["run0 accepted acceptance"]);
  expect(follow([{}, { review: [EDIT] }], 1)).toEqual(["run1 open -"]);
});
