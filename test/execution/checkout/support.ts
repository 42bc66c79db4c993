import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { onTestFinished } from "vitest";
import { Redactor } from "../../../src/base/redact.ts";
import { openWorkspace } from "../../../src/execution/checkout/open.ts";
import { Repository } from "../../../src/repo/git/repository.ts";
import { Snapshots } from "../../../src/repo/git/snapshots.ts";
import { TestRepo, tempFolder } from "../../support/repo.ts";

/** Opens a workspace on HEAD, or on what `pick` takes. `tree` is its folder and `sh` runs a line there, as a check. */
export async function open(
  repo,
  checkout = {},
  { pick = (snapshots) => snapshots.head(), settings = {}, signal } = {},
) {
  const repository = await Repository.open(repo.root);
  const snapshot = await pick(new Snapshots(repository, (file) => !file.startsWith("receipts/")));
  const [redactor, said] = [new Redactor(), []];
  const progress = (line) => said.push(line);
  const workspace = await openWorkspace({
    repository,
    snapshot,
    settings: { checkout, ...settings },
    redactor,
    signal,
    progress,
  });
  onTestFinished(() => workspace.close());
  const sh = (line) => {
    workspace.touch();
    return execFileSync("sh", ["-ec", line], { cwd: workspace.folder, encoding: "utf8", stdio: "pipe" }).trim();
  };
  return Object.assign(workspace, { tree: new TestRepo(workspace.folder), sh, redactor, said });
}

/** What a line prints in a workspace that is opened for it and closed again. */
export async function runOnce(repo, checkout, line) {
  const workspace = await open(repo, checkout);
  try {
    return workspace.sh(line);
  } finally {
    await workspace.close();
  }
}

/** A setup command that also counts its runs. */
export function counted(command) {
  const file = path.join(tempFolder(), "runs");
  return { setup: `echo >> ${file}; ${command}`, runs: () => fs.readFileSync(file, "utf8").length };
}
