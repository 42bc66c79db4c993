import { expect, it } from "vitest";
import { decideStop } from "../../../src/hosts/hooks/decide.ts";

const FRESH = { blocks: 0, told: [] };
const USUAL = { showsNotices: true, changedSource: true, source: "a" };
const totals = { proven: 0, unproven: 0, failing: 0, open: 0 };
const answer = (more) => ({
  base: "a".repeat(40),
  claims: [],
  next: [],
  review: [],
  approved: [],
  doubts: [],
  totals,
  ...more,
});
const step = (index) => ({
  do: "fix_code",
  criterion: `a#${index}`,
  text: "t".repeat(900),
  why: `${index}`.repeat(900),
});
const review = (at, after = "new") => ({ what: "criterion_reworded", at, why: "Reworded.", before: "old", after });

it("keeps a reason under 2,000 characters, and ends it with what to do", () => {
  const { reply } = decideStop(FRESH, { answer: answer({ next: [1, 2, 3, 4, 5, 6].map(step) }) }, USUAL);
  expect(reply.block.length).toBeLessThan(2_000);
  expect(reply.block).toMatch(/^verdict: Not done: 6 problems.*run: verdict done$/s);
});

it("blocks again for a review item only if it is another one", () => {
  const first = decideStop(FRESH, { answer: answer({ review: [review("spec.md:5")] }) }, USUAL);
  const again = (item) => Object.keys(decideStop(first, { answer: answer({ review: [item] }) }, USUAL).reply);
  expect(again(review("spec.md:9"))).toEqual(["notice"]);
  expect(again(review("spec.md:5", "newer"))).toEqual(["block"]);
});

it("counts every kind of block towards the limit of three", () => {
  const spent = { blocks: 3, told: [] };
  const findings = [{ answer: answer({ review: [review("spec.md:5")] }) }, { problem: "Bad.", isAgentsFault: true }];
  for (const finding of findings) expect(Object.keys(decideStop(spent, finding, USUAL).reply)).toEqual(["notice"]);
});

it("does not send back an agent that only looked at work that was already broken", () => {
  const ruling = decideStop(FRESH, { answer: answer({ next: [step(1)] }) }, { ...USUAL, changedSource: false });
  expect(ruling).toMatchObject({ reply: { notice: expect.stringContaining("not done") }, isUnfinished: true });
});

it("shows a review item once", () => {
  const finding = { answer: answer({ review: [review("spec.md:5")] }) };
  const shown = decideStop(decideStop(FRESH, finding, USUAL), finding, USUAL);
  expect(shown.reply.notice).toMatch(/Needs a person/);
  expect(decideStop(shown, finding, USUAL).reply).toEqual({});
});

it("tells the user, once, of a claim that passes without proof", () => {
  const claims = [{ criterion: "spec.md#ac-1", holds: true, proof: { grade: "unproven" } }];
  const first = decideStop(FRESH, { answer: answer({ claims }) }, USUAL);
  expect(first.reply.notice).toMatch(/ac-1 pass, but verdict could not show/);
  expect(decideStop(first, { answer: answer({ claims }) }, USUAL).reply).toEqual({});
});

it("asks the agent, once, to pass on what its host cannot show", () => {
  const silent = { ...USUAL, showsNotices: false };
  const first = decideStop(FRESH, { problem: "It is late." }, silent);
  expect(first.reply.block).toMatch(/It is late.\nTell your user that the work is not verified/);
  expect(decideStop(first, { problem: "It is late." }, silent)).toMatchObject({ blocks: 0, isSettled: false });
});

it("tells the user, once, of a new criterion with no test", () => {
  const finding = { answer: answer({ doubts: [{ what: "untested_criterion", criterion: "spec.md#ac-3" }] }) };
  const first = decideStop(FRESH, finding, USUAL);
  expect(first.reply.notice).toMatch(/with no test: spec.md#ac-3/);
  expect(decideStop(first, finding, USUAL).reply).toEqual({});
});
