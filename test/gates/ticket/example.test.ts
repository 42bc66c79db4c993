import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { parseMarkdown } from "../../../src/base/markdown/document.ts";
import { CLI, PROJECT, TestRepo, tempFolder } from "../../support/repo.ts";
import { reviewers } from "../../support/ticket.ts";

it("the example's commands do what its README says", () => {
  const repo = new TestRepo(tempFolder());
  fs.cpSync(path.join(PROJECT, "examples/ticket"), repo.root, { recursive: true });
  const [alone, judged] = parseMarkdown(repo.read("README.md"), "README.md").fences;
  const run = ({ content }) => {
    const script = `verdict() { "${process.execPath}" "${CLI}" "$@"; }\n${content}`;
    return spawnSync("sh", ["-c", script], { cwd: repo.root, encoding: "utf8" }).stdout;
  };
  expect(run(alone)).toMatch(/hello-world-.*Resolved: Exit criterion not met.*## History\n\n- \S+ escalate\./s);
  repo.write({ "verdict.yaml": { ...parse(repo.read("verdict.yaml")), judge: reviewers().settings } });
  run(judged);
  expect(repo.receipts().map(({ label }) => label)).toEqual(["escalate", "approved_with_notes", "approved", "Proceed"]);
});
