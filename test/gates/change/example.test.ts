import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { parseMarkdown } from "../../../src/base/markdown/document.ts";
import { CLI, PROJECT, tempFolder } from "../../support/repo.ts";

it("runs the example's README as it is written", () => {
  const cwd = path.join(PROJECT, "examples/change");
  const [{ content }] = parseMarkdown(fs.readFileSync(path.join(cwd, "README.md"), "utf8"), "README.md").fences;
  const script = `verdict() { "$NODE" "$CLI" "$@"; }\n${content}`;
  const env = { ...process.env, NODE: process.execPath, CLI, TMPDIR: tempFolder() };
  const stdout = execFileSync("bash", ["-ec", script], { cwd, env, encoding: "utf8", stdio: "pipe" });
  expect(stdout).toMatch(/Verdict: ready[\s\S]*Signed off by[\s\S]*Merged slugs into main/);
});
