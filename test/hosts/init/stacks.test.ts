import { expect, it } from "vitest";
import { parse } from "yaml";
import { settingsText } from "../../../src/hosts/init/settings-text.ts";
import { findStacks } from "../../../src/hosts/init/stacks.ts";
import { Repository } from "../../../src/repo/git/repository.ts";
import { tempRepo } from "../../support/repo.ts";

const manifest = (scripts, more = {}) => ({ scripts, devDependencies: { a: "1" }, ...more });
const member = (folder, scripts, more) => ({
  [`${folder}/package.json`]: manifest(scripts, more),
  [`${folder}/a.test.js`]: "",
});
const CRATE = '[package]\nname = "a"\n';

it.each([
  [
    "the project's own command, with its flags and other steps",
    { "package.json": manifest({ test: "tsc && node --experimental-vm-modules node_modules/.bin/jest" }) },
    { setup: "npm install --no-package-lock" },
    ["jest: npm test"],
  ],
  [
    "a build through an install script",
    { "package.json": manifest({ test: "vitest", prepare: "tsc", postinstall: "husky" }), "pnpm-lock.yaml": "" },
    { setup: "pnpm install --frozen-lockfile", build: "pnpm run --if-present prepare" },
    ["vitest: pnpm test"],
  ],
  [
    "a script for each of several runners",
    {
      "yarn.lock": "",
      "package.json": manifest({
        test: "yarn test:unit && yarn bdd",
        "test:u": "mocha --watch",
        "test:unit": "mocha",
        bdd: "cucumber-js",
        "test:e2e": "playwright test",
      }),
    },
    { setup: "yarn install --frozen-lockfile" },
    ["cucumber: yarn run bdd", "playwright: yarn run test:e2e", "mocha: yarn run test:unit"],
  ],
  [
    "bun",
    { "package.json": manifest({ test: "bun test" }), "bun.lock": "" },
    { setup: "bun install --frozen-lockfile" },
    ["bun: bun run test"],
  ],
  [
    "an installed runner, where the script would watch",
    { "package.json": { scripts: { test: "jest --watch" }, devDependencies: { jest: "1" } }, "package-lock.json": "" },
    { setup: "npm ci" },
    ["jest: npx --no-install jest"],
  ],
  ["a runner that the tests import", { "a.test.mjs": 'import "node:test";' }, undefined, ["node: node --test"]],
  ["an unknown runner", { "package.json": { scripts: { test: "ava" } }, "test/a.js": "" }, undefined, ["?: npm test"]],
  [
    "an npm workspace whose members import each other's build output",
    {
      "package.json": manifest({ test: "jest", build: "tsc -b" }, { workspaces: ["./packages/*"] }),
      "package-lock.json": "",
      ...member("packages/a", { test: "jest" }, { name: "a", main: "dist/index.js" }),
      ...member("packages/b", { test: "mocha" }),
      ...member("packages/b/test/sample", { test: "jest" }),
    },
    { setup: "npm ci", build: "npm run build" },
    ["jest in packages/a: npm test", "mocha in packages/b: npm test"],
  ],
  [
    "a pnpm workspace, and a package that it leaves out",
    {
      "package.json": manifest({ test: "pnpm -r test" }),
      "pnpm-workspace.yaml": { packages: ["apps/*", "!apps/old"] },
      "pnpm-lock.yaml": "",
      ...member("apps/web", { test: "vitest", prepare: "tsc" }),
      ...member("apps/old", { test: "mocha" }),
      "apps/old/package-lock.json": "",
    },
    { setup: "pnpm install --frozen-lockfile && (cd apps/old && npm ci)", build: "pnpm -r run --if-present prepare" },
    ["vitest in apps/web: pnpm test", "mocha in apps/old: npm test"],
  ],
  [
    "a Yarn workspace that is tested from its root",
    {
      "package.json": manifest({ test: "vitest" }, { workspaces: { packages: ["libs/*"] } }),
      "yarn.lock": "",
      ".yarnrc.yml": "",
      ...member("libs/a", {}),
    },
    { setup: "yarn install --immutable" },
    ["vitest: yarn test"],
  ],
  [
    "plain folders in two languages",
    {
      "package.json": { private: true },
      ...member("packages/web", { test: "vitest" }),
      "packages/web/package-lock.json": "",
      "packages/api/pyproject.toml": "",
      "packages/api/poetry.lock": "",
      "packages/api/tests/test_a.py": "",
    },
    { setup: "(cd packages/web && npm ci) && (cd packages/api && poetry install)" },
    ["vitest in packages/web: npm test", "pytest in packages/api: poetry run python -m pytest"],
  ],
  [
    "a uv workspace",
    {
      "pyproject.toml": "[tool.uv.workspace]\n[tool.pytest]\n",
      "uv.lock": "",
      ...{ "a/pyproject.toml": "", "a/test_a.py": "", "b/pyproject.toml": "", "b/b_test.py": "" },
    },
    { setup: "uv sync --frozen --all-packages" },
    ["pytest in a: uv run --frozen python -m pytest", "pytest in b: uv run --frozen python -m pytest"],
  ],
  [
    "an nx workspace whose members have no scripts",
    {
      "package.json": {
        scripts: { test: "nx run-many -t test" },
        workspaces: ["apps/*"],
        devDependencies: { vitest: "1", "@playwright/test": "1" },
      },
      "package-lock.json": "",
      ...{ ...member("apps/api", {}), "apps/api/vitest.config.mts": "" },
      ...{ ...member("apps/e2e", {}), "apps/e2e/playwright.config.ts": "" },
    },
    { setup: "npm ci" },
    ["vitest in apps/api: npx --no-install vitest run", "playwright in apps/e2e: npx --no-install playwright test"],
  ],
  [
    "pytest in an optional extra or group",
    {
      "a/pyproject.toml": '[project.optional-dependencies]\ndocs = ["sphinx"]\ntest = ["pytest>=8"]\n',
      "b/pyproject.toml": '[tool.poetry.group.ci.dependencies]\npytest = "^8"\n',
      ...{ "a/uv.lock": "", "a/test_a.py": "", "b/poetry.lock": "", "b/test_b.py": "" },
    },
    { setup: "(cd a && uv sync --frozen --extra test) && (cd b && poetry install --with ci)" },
    ["pytest in a: uv run --frozen python -m pytest", "pytest in b: poetry run python -m pytest"],
  ],
  [
    "a src layout that is not installed, beside a script that is named like a test",
    {
      "api/pyproject.toml":
        '[project]\ndependencies = ["not-installed>=1"]\noptional-dependencies = { dev = ["pytest"] }\n',
      "api/src/shop/cart.py": "",
      "api/tests/test_cart.py": "from shop.cart import total\n",
      "frontend/test_performance.py": "",
    },
    { setup: "(cd api && python3 -m venv .venv && .venv/bin/pip install pytest -e '.[dev]')" },
    ["pytest in api: PYTHONPATH=src .venv/bin/python -m pytest"],
  ],
  [
    "a Go workspace",
    { "go.work": "", "a/go.mod": "", "a/x/x_test.go": "", "b/go.mod": "", "b/b_test.go": "", "tools/go.mod": "" },
    undefined,
    ["go in a: go test ./...", "go in b: go test ./..."],
  ],
  [
    "a Cargo workspace",
    {
      "Cargo.toml": "[workspace]\n",
      ...{ "crates/a/Cargo.toml": CRATE, "crates/a/src/lib.rs": "#[tokio::test]" },
      ...{ "crates/b/Cargo.toml": CRATE, "crates/b/src/lib.rs": "" },
    },
    undefined,
    ["cargo in crates/a: cargo test"],
  ],
])("finds %s", async (_name, files, checkout, suites) => {
  const stacks = await findStacks(await Repository.open(tempRepo(files).root));
  const settings = parse(settingsText({ stacks, sections: [], agents: [] }, "schema"));
  const found = settings.tests.map(({ runner = "?", cwd, run }) => `${runner}${cwd ? ` in ${cwd}` : ""}: ${run}`);
  expect([settings.checkout, found]).toEqual([checkout, suites]);
});

it.each([
  [{ build: "vite build" }, { build: "npm run build" }],
  [{ build: "vite build", tsc: "tsc --watch", "type-check": "tsc --noEmit" }, { lint: "npm run type-check" }],
])("makes checks of the scripts %j", async (scripts, expected) => {
  const repo = tempRepo({ "package.json": manifest({ test: "vitest", ...scripts }) });
  const stacks = await findStacks(await Repository.open(repo.root));
  const { build, lint } = parse(settingsText({ stacks, sections: [], agents: [] }, ""));
  expect({ build, lint }).toEqual(expected);
});
