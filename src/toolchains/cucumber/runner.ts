import path from "node:path";
import { preloadEnvironment } from "../injection/preload-environment.ts";
import { appendArguments } from "../injection/rerun.ts";
import { runWithReporter } from "../injection/run.ts";
import type { TestRunner } from "../runner.ts";

export const cucumber: TestRunner = {
  capabilities: { select: true, trace: false, sharesProcess: true },

  run(checkout, request) {
    const env = preloadEnvironment(checkout, "cucumber/preload.cjs");
    return runWithReporter(checkout, request, { runner: "cucumber-js", env });
  },

  rerun({ suite, cwd }, { file, line }) {
    return appendArguments(suite.run, [`${path.relative(cwd, file)}:${line}`]);
  },
};
