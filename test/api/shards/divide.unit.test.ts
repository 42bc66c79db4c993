import { expect, it } from "vitest";
import { divideWork } from "../../../src/api/shards/divide.ts";

it("balances shards by duration, where taking turns would not", () => {
  const durations = new Map(Object.entries({ a: 9000, b: 1000, c: 9000, d: 1000, e: 9000, f: 9000 }));
  expect(
    divideWork(
      [..."abcdef"].map((file) => [file]),
      durations,
      2,
    ),
  ).toEqual([0, 0, 1, 1, 0, 1]);
});

it("keeps subjects that share a slow file together, and spreads those with nothing to run", () => {
  const durations = new Map(Object.entries({ slow: 9000, a: 10, b: 10, c: 9000 }));
  expect(divideWork([["slow", "a"], ["c"], ["slow", "b"]], durations, 4)).toEqual([0, 1, 0]);
  expect(divideWork([[], [], []], new Map(), 2)).toEqual([0, 1, 0]);
});
