import path from "node:path";
import { appendArguments, titlePattern } from "../injection/rerun.ts";
import type { TestRunner } from "../runner.ts";
import { runTraceable } from "../tracing/run.ts";

export const jest: TestRunner = {
  capabilities: { select: true, trace: true },
  run: (checkout, request) => runTraceable(checkout, request, { runner: "Jest", preload: "jest/preload.cjs" }),
  // The option comes first, as it ends a list such as that of `--reporters`.
  rerun: ({ suite, cwd }, test) =>
    appendArguments(suite.run, ["-t", titlePattern(test), path.relative(cwd, test.file)]),
};
