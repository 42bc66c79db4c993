import { expect, it } from "vitest";
import { startsOnlyRunner } from "../../src/execution/reuse/command.ts";
import { suiteName } from "../../src/toolchains/choose.ts";
import { detectRunner } from "../../src/toolchains/detect.ts";

const SCRIPTS = {
  pretest: "tsc",
  test: "eslint . && npm run unit",
  unit: "cross-env TZ=UTC vitest --globals",
  e2e: "playwright test",
  both: "npm run unit && pnpm e2e",
  loop: "npm run loop",
  jest: "jest --ci",
};

it.each([
  ["npm test", "vitest"],
  ["npm t -- --reporter=junit", "vitest"],
  ["pnpm --silent run e2e", "playwright"],
  ["yarn jest", "jest"],
  ["yarn mocha", "mocha"],
  ["bun run test", "vitest"],
  ["bun test", "bun"],
  ["node --run unit", "vitest"],
  ["pnpm exec vitest run 2>&1 | tee log", "vitest"],
  ["npx --no-install cucumber-js", "cucumber"],
  ["node --experimental-vm-modules node_modules/jest/bin/jest.js", "jest"],
  ["A='b c' c8 -r lcov mocha test/*.js", "mocha"],
  ["node --import tsx --test a.ts", "node"],
  ["npx tsx --test", "node"],
  ["uv run --frozen python -m pytest", "pytest"],
  ["make deps\n.venv/bin/pytest -q", "pytest"],
  ["go vet ./... && go test ./...", "go"],
  ["cargo +nightly test --workspace", "cargo"],
  ["npm run both", undefined],
  ["npm run loop", undefined],
  ["npm test --workspaces", undefined],
  ["pnpm -r test", undefined],
  ["cd web && npm test", undefined],
  ["npm install jest", undefined],
  ["node scripts/jest.js", undefined],
  ["echo vitest # jest", undefined],
  ["docker compose run app pytest", undefined],
  ["uv run --with pytest tox", undefined],
  ["playwright install", undefined],
  ["npm run constructor", undefined],
  ["", undefined],
])("%j starts %s", (command, runner) => {
  expect(detectRunner(command, SCRIPTS)).toBe(runner);
});

it.each([
  [[{ cwd: "web" }], ["tests"]],
  [
    [{ cwd: "./web/" }, { cwd: "api" }, { runner: "go" }],
    ["web", "api", "go"],
  ],
  [
    [
      { cwd: "web", runner: "vitest" },
      { cwd: "web", runner: "playwright" },
    ],
    ["vitest in web", "playwright in web"],
  ],
  [
    [{}, {}, { name: "api" }, { cwd: "api" }],
    ["tests 1", "tests 2", "api", "tests in api"],
  ],
])("names the suites %j", (suites, names) => {
  expect(suites.map((suite) => suiteName(suite, suites))).toEqual(names);
});

it("takes a script that is named after its runner for one start of that runner", () => {
  expect(startsOnlyRunner("npm run mocha", { mocha: "mocha --reporter dot" })).toBe(true);
  expect(startsOnlyRunner("npm run mocha", { premocha: "tsc", mocha: "mocha" })).toBe(false);
  expect(startsOnlyRunner("npm run mocha", { premocha: "mocha a.js", mocha: "mocha" })).toBe(false);
});
