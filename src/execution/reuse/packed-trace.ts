import { remember } from "../../base/collections.ts";
import type { FileTrace, FunctionRef, TestTrace } from "../../toolchains/trace.ts";

type PackedTest = [functions: number[], reads: string[]];

/** The tests of a file mostly run the same functions, so each is written once and named by its position. */
export interface PackedTrace extends Omit<FileTrace, "tests" | "setup"> {
  functions: FunctionRef[];
  tests: Record<string, PackedTest>;
  setup?: PackedTest;
}

export function packTrace({ tests, setup, ...footprint }: FileTrace): PackedTrace {
  const functions: FunctionRef[] = [];
  const positions = new Map<string, number>();
  const position = (ref: FunctionRef): number =>
    remember(positions, `${ref.line} ${ref.name} ${ref.file}`, () => functions.push(ref) - 1);
  const pack = (test: TestTrace): PackedTest => [test.functions.map(position), test.reads];
  return { ...footprint, functions, tests: mapValues(tests, pack), setup: setup && pack(setup) };
}

export function unpackTrace({ functions, tests, setup, ...footprint }: PackedTrace): FileTrace {
  const unpack = ([positions, reads]: PackedTest): TestTrace => ({
    functions: positions.map((position) => functions[position] as FunctionRef),
    reads,
  });
  return { ...footprint, tests: mapValues(tests, unpack), setup: setup && unpack(setup) };
}

function mapValues<From, To>(record: Record<string, From>, map: (value: From) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value)]));
}
