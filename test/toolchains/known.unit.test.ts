import { expect, it } from "vitest";
import * as known from "../../src/toolchains/known.ts";

it.each([
  [
    known.isManifest,
    ["web/package.json", "go.sum", "requirements/dev.txt", "dev-requirements.in", "flake.lock"],
    ["package.jsonc", "src/lock.ts"],
  ],
  [known.isLockfile, ["a/pnpm-lock.yaml", "uv.lock"], ["package.json", "scripts/take-lock"]],
  [
    known.isInDependencyFolder,
    ["a/node_modules/b.js", ".venv/x.py", "shop.egg-info/PKG-INFO"],
    ["node_modules", "src/vendors/a.go"],
  ],
  [known.isToolCache, ["a/__pycache__", "node_modules/.vite"], ["src/.cache"]],
  [known.isRunnerVariable, ["TZ", "PYTEST_ADDOPTS", "GOFLAGS"], ["HOME", "MY_TZ"]],
  [known.isRunnerConfiguration, ["jest.e2e.config.js", "a/vitest.workspace.ts", ".mocharc.yml"], ["src/jest.ts"]],
])("tells names apart: case %#", (matches, matching, others) => {
  expect([...matching, ...others].filter((each) => matches(each))).toEqual(matching);
});

it("gathers the part of a shared file that each runner reads", () => {
  const manifest = JSON.stringify({ version: "1", jest: { bail: 1 }, mocha: { grep: "a" } });
  expect(known.runnerConfigurationIn("package.json", manifest)).toBe('{"jest":{"bail":1}}\n{"mocha":{"grep":"a"}}');
  expect(known.runnerConfigurationIn("pyproject.toml", "[project]\na = 1\n[tool.pytest]\nb = 2\n\n[c]\n")).toBe(
    "[tool.pytest]\nb = 2",
  );
});
