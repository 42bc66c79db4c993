import { appendArguments, titlePattern } from "../injection/rerun.ts";
import type { TestRunner } from "../runner.ts";
import { runTraceable } from "../tracing/run.ts";

export const mocha: TestRunner = {
  capabilities: { select: true, trace: true, sharesProcess: true },
  run: (checkout, request) => runTraceable(checkout, request, { runner: "mocha", preload: "mocha/preload.cjs" }),
  // A file named here would replace the default folder, and with it the files that set up the others.
  rerun: ({ suite }, test) => appendArguments(suite.run, ["--grep", titlePattern(test)]),
};
