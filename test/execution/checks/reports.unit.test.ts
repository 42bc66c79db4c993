import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readJunit } from "../../../src/toolchains/junit/junit.ts";
import { countTests } from "../../../src/toolchains/result.ts";
import { hasSamples, SAMPLES, tempFolder } from "../../support/repo.ts";

const file = path.join(tempFolder(), "junit.xml");
const read = (content) => {
  fs.writeFileSync(file, content);
  return readJunit(file);
};
const REPORT = '<testsuite><testcase name="é"/><testcase name="b"><failure message="no"/></testcase></testsuite>';

describe("JUnit XML", () => {
  it.skipIf(!hasSamples)("counts every real report as expected", async () => {
    const expected = Object.entries(JSON.parse(fs.readFileSync(path.join(SAMPLES, "junit/expected.json"), "utf8")));
    expect(expected).toHaveLength(14);
    for (const [name, { passed, failed, skipped }] of expected) {
      const cases = await readJunit(path.join(SAMPLES, "junit", name));
      expect(countTests(cases), name).toBe(`${passed} passed, ${failed} failed, ${skipped} skipped`);
    }
  });

  it.each([
    ["a BOM", `\ufeff${REPORT}`],
    ["UTF-16", Buffer.from(`\ufeff${REPORT}`, "utf16le")],
    ["space before the declaration", `\r\n<?xml version="1.0"?>\r\n${REPORT}`],
    ["terminal escapes", REPORT.replace('"no"/>', '"no">\u001b[31m &#27; ]]></failure>')],
  ])("reads a report with %s", async (_, content) => {
    expect(await read(content)).toMatchObject([
      { name: "é", status: "passed" },
      { name: "b", status: "failed", message: "no" },
    ]);
  });

  it.each([
    ["is empty", ""],
    ["is other XML", "<project><testcase name='a'/></project>"],
    ["uses an entity", '<!DOCTYPE t [<!ENTITY a "aaaa">]><testsuite><testcase name="&a;"/></testsuite>'],
    ["nests too deeply", `${"<testsuite>".repeat(200)}${"</testsuite>".repeat(200)}`],
  ])("rejects a report that %s", async (_, content) => {
    await expect(read(content)).rejects.toThrow();
  });

  it("rejects a report that is cut off anywhere", async () => {
    for (let end = 1; end < REPORT.length; end++) await expect(read(REPORT.slice(0, end))).rejects.toThrow();
  });

  it("never loses a failure to stray text inside it", async () => {
    const property = fc.asyncProperty(fc.string({ unit: fc.constantFrom(...'<>&;#]!-/a"\u001b') }), async (text) => {
      const cases = await read(REPORT.replace('"no"/>', () => `"no">${text}</failure>`)).catch(() => undefined);
      return cases === undefined || cases[1].status === "failed";
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it("takes a case that says it did not run as skipped", async () => {
    expect(await read('<testsuite><testcase name="a" status="notrun"/></testsuite>')).toMatchObject([
      { status: "skipped" },
    ]);
  });
});
