import { escapeRegExp, shellQuote } from "../../base/text.ts";
import { NESTING } from "../result.ts";
import type { TestRunner } from "../runner.ts";
import { runTraceable } from "../tracing/run.ts";

export const node: TestRunner = {
  capabilities: { select: true, trace: true },
  run: (checkout, request) => runTraceable(checkout, request, { runner: "node --test", preload: "node/preload.cjs" }),
  // Node takes options only before the files, so a command that hides `--test` in a script stays as it is.
  rerun({ suite }, { title }) {
    // A subtest runs only if its parent does. Without the reporter options, the result shows in the terminal.
    const names = title.split(NESTING).map((name) => `^${escapeRegExp(name)}$`);
    return suite.run
      .replace(/ --test-reporter(-destination)?[= ]\S+/g, "")
      .replace(/ --test(?= |$)/, () => ` --test --test-name-pattern=${shellQuote(names.join("|"))}`);
  },
};
