import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { tempFolder, tempRepo } from "../support/repo.ts";
import { hasTool, isMissing, TOOLS } from "./support.ts";

it.skipIf(isMissing("turbo", hasTool("turbo")))("neither reads nor writes Turborepo's cache", async () => {
  const cacheDir = tempFolder();
  const run = `${path.join(TOOLS, ".bin/turbo")} run test`;
  const repo = tempRepo({
    ".gitignore": ".turbo\nnode_modules\n",
    "package.json": { name: "root", packageManager: "npm@10.0.0", workspaces: ["a"] },
    "package-lock.json": { lockfileVersion: 3, packages: {} },
    "a/package.json": { name: "a", scripts: { test: "node --test" } },
    "a/a.test.mjs": 'import test from "node:test";\ntest("spec.md#ac-1", () => {});\n',
    "spec.md": "# Shop\n\n## Acceptance Criteria\n\n- AC-1: It opens.\n",
    "verdict.yaml": { tests: { runner: "node", run } },
  });
  // Turborepo takes only a relative path, so the way to the cache leads through the root.
  repo.commit("Cache", { "turbo.json": { cacheDir: `${"../".repeat(20)}${cacheDir.slice(1)}`, tasks: { test: {} } } });
  Object.assign(repo.env, { TURBO_TELEMETRY_DISABLED: "1", TURBO_NO_UPDATE_NOTIFIER: "1" });
  execFileSync("sh", ["-c", run], { cwd: repo.root, env: { ...process.env, ...repo.env }, stdio: "pipe" });
  const cached = fs.readdirSync(cacheDir);
  expect(cached).not.toEqual([]);

  const verify = async () => (await repo.verdict("verify", "spec.md", "--no-prove")).stdout;
  expect(await verify()).toContain("1 passed");
  repo.write({ "a/a.test.mjs": `${repo.read("a/a.test.mjs")}// Edited.\n` });
  expect(await verify()).toContain("1 passed");
  expect(fs.readdirSync(cacheDir)).toEqual(cached);
});
