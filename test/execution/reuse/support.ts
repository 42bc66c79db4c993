import fs from "node:fs";
import path from "node:path";
import { tempFolder, tempRepo } from "../../support/repo.ts";

/** A project of `node --test` files, each bound to a spec of its own name. Every test file notes when it runs. */
export function shop({ files = {}, settings = {}, suite = {}, names = ["cart", "ship"] } = {}) {
  const log = path.join(tempFolder(), "ran");
  const testFile = (name, body = `assert.equal(require("../src/${name}.js"), 1)`, spec = name) => `
    const [test, assert, fs] = [require("node:test"), require("node:assert"), require("node:fs")];
    fs.appendFileSync(${JSON.stringify(log)}, "${name}\\n");
    ${spec ? `// verifies: specs/${spec}.md#ac-1` : ""}
    test("${name} works", async (t) => { ${body} });`;
  const repo = tempRepo({
    "verdict.yaml": {
      doc: { include: ["specs/*.md"] },
      tests: { runner: "node", run: "node --test test/*.test.js", ...suite },
      ...settings,
    },
    "README.md": "# Shop\n",
    ...Object.fromEntries(
      names.flatMap((name) => [
        [`specs/${name}.md`, `# ${name}\n\n## Acceptance Criteria\n\n- AC-1: The ${name} works\n`],
        [`src/${name}.js`, "module.exports = 1;\n"],
        [`test/${name}.test.js`, testFile(name)],
      ]),
    ),
    ...(typeof files === "function" ? files(testFile) : files),
  });
  /** The test files that have run since the last call. */
  const ran = () => {
    const lines = fs.existsSync(log) ? fs.readFileSync(log, "utf8").split("\n").filter(Boolean) : [];
    fs.rmSync(log, { force: true });
    return lines.sort();
  };
  const run = async (...flags) => {
    const subjects = flags.some((word) => word.endsWith(".md")) ? [] : ["--all"];
    const { receipts, refusals } = (await repo.verdict("verify", ...subjects, ...flags, "--json")).json;
    if (refusals.length > 0) throw new Error(refusals[0].message);
    return { ran: ran(), outcomes: receipts.map(({ outcome }) => outcome).join(" "), receipts };
  };
  const changed = async (at = repo) =>
    (await at.verdict("status", "--json")).json.subjects.map(
      ({ freshness, changed }) => changed.join("; ") || freshness,
    );
  const isDone = async (...flags) => ({ done: (await repo.verdict("done", ...flags, "--json")).json.done, ran: ran() });
  return { repo, ran, run, changed, isDone, testFile };
}
