import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { SaxesParser } from "saxes";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { findProgram } from "../support/programs.ts";
import { PROJECT, tempFolder, tempRepo } from "../support/repo.ts";

const example = (file) => path.join(PROJECT, "examples", file);
const workflow = (name) =>
  fs.readFileSync(example(`github-actions/${name}`), "utf8").replaceAll("OWNER/verdict@COMMIT", "./");

function outcomeOf(program, args, env) {
  const { status, stdout, stderr } = spawnSync(program, args, { encoding: "utf8", env: { ...process.env, ...env } });
  return { status, said: stdout + stderr };
}

it.skipIf(!findProgram("actionlint"))("has workflows and an action that actionlint accepts", () => {
  const action = fs.readFileSync(path.join(PROJECT, "action.yml"), "utf8");
  const { inputs, runs } = parse(action);
  const repo = tempRepo({
    "action.yml": action,
    ".github/workflows/done.yml": workflow("done.yml"),
    ".github/workflows/shards.yml": workflow("shards.yml"),
    // actionlint reads an action's inputs and outputs, but checks steps only in a workflow.
    ".github/workflows/steps.yml": {
      on: {
        workflow_call: { inputs: Object.fromEntries(Object.keys(inputs).map((name) => [name, { type: "string" }])) },
      },
      jobs: { steps: { "runs-on": "ubuntu-latest", steps: runs.steps } },
    },
  });
  const files = [example("github-actions/review.yml"), ...repo.files(".github").map((file) => repo.path(file))];
  expect(outcomeOf("actionlint", files)).toEqual({ status: 0, said: "" });
});

it.skipIf(!findProgram("systemd-analyze"))("has a user unit that systemd-analyze accepts", () => {
  const unit = `${example("daemon/verdict@.service")}:verdict@srv-shop.service`;
  const { status, said } = outcomeOf("systemd-analyze", ["--user", "verify", unit], { XDG_RUNTIME_DIR: tempFolder() });
  // It exits 0 on a mistyped key, and may also remark on the machine's own units.
  expect([status, said.split("\n").filter((line) => line.includes("verdict@"))]).toEqual([0, []]);
});

it("has a launchd agent that is well formed and runs the daemon", () => {
  const words = [];
  const parser = new SaxesParser();
  parser.on("text", (text) => text.trim() && words.push(text));
  parser.write(fs.readFileSync(example("daemon/verdict.plist"), "utf8")).close();
  expect(words.join(" ")).toContain("ProgramArguments /usr/bin/env verdict watch");
});
