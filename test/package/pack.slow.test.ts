import fs from "node:fs";
import path from "node:path";
import { beforeAll, expect, it } from "vitest";
import { runAgentLoop } from "../../scripts/install-check/agent-loop.mjs";
import { copyProject, run, runMainJob, useLibrary } from "../../scripts/install-check/consumer.mjs";
import { PROJECT, TestRepo, tempFolder } from "../support/repo.ts";

let tarball;
let consumer;
let unpacked;

beforeAll(() => {
  const source = tempFolder();
  copyProject(source);
  fs.symlinkSync(path.join(PROJECT, "node_modules"), path.join(source, "node_modules"));
  tarball = path.join(source, run(source, "npm", "run", "--silent", "tarball").trim());
  consumer = tempFolder();
  unpacked = new TestRepo(path.join(consumer, "node_modules/verdict-ledger"));
  fs.mkdirSync(unpacked.root, { recursive: true });
  run(unpacked.root, "tar", "-xzf", tarball, "--strip-components=1");
});

it("holds the build, the types and the schemas, and nothing else", () => {
  const rest = unpacked
    .files()
    .filter(
      (file) => !/^dist\/[\w.-]+\.c?js$|^dist\/grammars\/[\w-]+\.wasm$|^dist\/injected\/|^README\.md$/.test(file),
    );
  const schemas = new TestRepo(PROJECT).files("schemas");
  expect(rest).toEqual(["LICENSE", "dist/THIRD-PARTY-NOTICES.txt", "dist/index.d.ts", "package.json", ...schemas]);
  expect(Object.values(unpacked.contents("dist")).filter((text) => text.includes(PROJECT))).toEqual([]);
});

it("has no script for npm to run or warn about", () => {
  expect(JSON.parse(unpacked.read("package.json"))).not.toHaveProperty("scripts");
});

it("passes publint", () => {
  expect(run(PROJECT, "node_modules/.bin/publint", "run", tarball, "--strict")).toContain("All good");
});

it("has a licence notice for each bundled library, and leaves the browser driver optional", () => {
  const code = Object.values(unpacked.contents("dist")).join("\n");
  const bundled = new Set(code.match(/(?<=^\/\/#region .*node_modules\/)(?:@[^/]+\/)?[^/]+(?!.*node_modules)(?=\/)/gm));
  const notices = unpacked.read("dist/THIRD-PARTY-NOTICES.txt");
  expect([...bundled]).toEqual(expect.arrayContaining(["ajv", "chokidar", "yaml"]));
  expect([...bundled].filter((name) => !notices.includes(`=\n${name} `))).toEqual([]);
  expect(notices).toContain("Permission is hereby granted");
  expect(bundled).not.toContain("playwright-core");
  const { dependencies, optionalDependencies } = JSON.parse(unpacked.read("package.json"));
  expect([dependencies, Object.keys(optionalDependencies)]).toEqual([undefined, ["playwright-core"]]);
});

it("runs the main job and serves a typed consumer with nothing else installed", () => {
  runMainJob(consumer, unpacked.path("dist/verdict.js"));
  useLibrary(consumer);
  expect(new TestRepo(consumer).receipts().map(({ outcome }) => outcome)).toEqual(["pass", "pass"]);
});

it("reads tests, proves one, and serves the hook and MCP", () =>
  runAgentLoop(tempFolder(), unpacked.path("dist/verdict.js")));
