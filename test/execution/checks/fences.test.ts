import { describe, expect, it } from "vitest";
import { readLiteral } from "../../../src/execution/checks/literal.ts";
import { runLiteral } from "../../../src/execution/checks/run-literal.ts";
import { checkContext } from "./support.ts";

describe("a fence of commands", () => {
  const read = (lines) => readLiteral(`\`\`\`bash\n${lines}\n\`\`\``);

  it.each([
    "grep -c TODO a.txt\n# Expected: 0",
    "# should print nothing\ngrep TODO a.txt",
    "grep TODO a.txt # no matches",
    "cd .\ngrep -c TODO a.txt # → 0\ntrue",
  ])("does not take exit 0 for the expectation in %j", (lines) => {
    expect(read(lines)).toMatchObject({ commands: [], settles: false });
  });

  it.each([
    ["cd .\n! grep -q TODO a.txt\ntrue", "failed"],
    ["cd .\ntest -f b.txt && true\ntrue", "failed"],
    ["cd .\n! grep -q DONE a.txt\ntest -f a.txt &&\n  true && true\ntrue", "passed"],
  ])("stops at any failed line of %j", async (lines, status) => {
    const context = await checkContext({ "a.txt": "TODO\n" });
    expect((await runLiteral(context, read(lines).commands[0])).status).toBe(status);
  });
});
