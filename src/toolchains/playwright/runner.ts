import path from "node:path";
import { escapeRegExp } from "../../base/text.ts";
import { injectedFile } from "../injection/files.ts";
import { appendArguments } from "../injection/rerun.ts";
import { runWithReporter } from "../injection/run.ts";
import type { TestRunner } from "../runner.ts";

export const playwright: TestRunner = {
  capabilities: { select: true, trace: false },

  run(checkout, request) {
    // Playwright adds this reporter to the project's own.
    const env = { PW_TEST_REPORTER: injectedFile("playwright/reporter.cjs") };
    return runWithReporter(checkout, request, { runner: "Playwright", env });
  },

  rerun({ suite, cwd }, { file, line }) {
    const pattern = escapeRegExp(path.relative(cwd, file));
    return appendArguments(suite.run, [line ? `${pattern}:${line}` : pattern]);
  },
};
