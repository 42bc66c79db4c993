import path from "node:path";
import { appendArguments, titlePattern } from "../injection/rerun.ts";
import type { TestRunner } from "../runner.ts";
import { runTraceable } from "../tracing/run.ts";

export const vitest: TestRunner = {
  capabilities: { select: true, trace: true },
  run: (checkout, request) => runTraceable(checkout, request, { runner: "vitest", preload: "vitest/preload.cjs" }),
  rerun: ({ suite, cwd }, test) =>
    appendArguments(suite.run, [path.relative(cwd, test.file), "-t", titlePattern(test)]),
};
