import { expect, it } from "vitest";
import { mark } from "../../execution/checks/support.ts";
import { featureRepo } from "../../support/feature.ts";

const WRITE_REPORT = `const fs = require("fs");
fs.writeFileSync("junit.xml", '<testsuite><testcase name="adds" file="test/a.test.js"><failure><![CDATA[AssertionError: too few\\n');
for (let count = 0; count < 240; count++) fs.appendFileSync("junit.xml", "some more output...\\n".repeat(50_000));
fs.appendFileSync("junit.xml", "]]></failure></testcase></testsuite>");
process.exitCode = 1;
`;

it("reads a JUnit report of 240 MB in a heap of 96 MiB", async () => {
  const repo = featureRepo({
    criteria: ["adds"],
    settings: { tests: { run: "node report.cjs", junit: "junit.xml" } },
    files: { "report.cjs": WRITE_REPORT, "test/a.test.js": `// ${mark("adds")}\nit("adds", () => {});\n` },
  });
  repo.env.NODE_OPTIONS = "--max-old-space-size=96";
  const { code, stdout } = await repo.verdict("verify", "shop/cart");
  expect([code, stdout]).toEqual([1, expect.stringContaining("too few")]);
});
