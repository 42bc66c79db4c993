import { expect, it } from "vitest";
import { issueRepo } from "../../support/issue.ts";

const fn = (name, value) => `export function ${name}() {\n  return ${value};\n}\n`;

it("gives as the coverage delta the changed functions that the tests ran, and names the rest", async () => {
  const repo = issueRepo({
    settings: { tests: { runner: "node", run: "node --test" } },
    files: { "src/words.mjs": fn("untouched", 0) + fn("edited", 1) },
  });
  repo.commit("More words (DKT-7)", {
    "src/words.mjs": fn("untouched", 0) + fn("edited", 2) + fn("added", 3),
    "test/words.test.mjs": `import assert from "node:assert";\nimport test from "node:test";
import { edited } from "../src/words.mjs";\ntest("edits", () => assert.equal(edited(), 2));\n`,
  });
  const { stdout } = await repo.verdict("verify", "issue", "DKT-7");
  expect(stdout).toContain(
    "- Coverage delta: the tests ran 1 of 3 new or changed functions; " +
      "not seen to run: slug() at src/slug.js:1, added() at src/words.mjs:7\n",
  );
});
