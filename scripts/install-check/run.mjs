// Installs the package in each documented way, in a scratch folder, and uses it. It needs the npm registry.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { commitAll, copyProject, PROJECT, run, runMainJob, useLibrary, write } from "./consumer.mjs";

const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "verdict-install-")));
process.env.XDG_CACHE_HOME = path.join(scratch, "cache");
process.env.XDG_CONFIG_HOME = path.join(scratch, "config");

function step(name, work) {
  const result = work();
  console.log(`ok  ${name}`);
  return result;
}

function pack(source) {
  run(source, "npm", "ci");
  return path.join(source, run(source, "npm", "pack", "--silent").trim());
}

function installLocally(name, from) {
  const folder = path.join(scratch, name);
  write(folder, { "package.json": '{ "private": true }' });
  run(folder, "npm", "install", "--save-dev", from);
  runMainJob(folder, path.join(folder, "node_modules/.bin/verdict"));
  useLibrary(folder);
}

function installGlobally(tarball) {
  const [prefix, folder] = [path.join(scratch, "prefix"), path.join(scratch, "global")];
  run(scratch, "npm", "install", "--global", "--prefix", prefix, tarball);
  runMainJob(folder, path.join(prefix, "bin/verdict"));
  // Node does not look in the global folder for imports.
  fs.symlinkSync(path.join(prefix, "lib/node_modules"), path.join(folder, "node_modules"));
  useLibrary(folder);
}

try {
  const source = path.join(scratch, "source");
  copyProject(source);
  commitAll(source, "Copy the working tree");
  const tarball = step("npm ci, npm pack", () => pack(source));
  step("publint", () => run(scratch, path.join(PROJECT, "node_modules/.bin/publint"), "run", tarball, "--strict"));
  step("tarball, local: main job and typed library", () => installLocally("a local é", tarball));
  step("tarball, global: main job and typed library", () => installGlobally(tarball));
  step("git URL, local: main job and typed library", () => installLocally("git", `git+file://${source}`));
} finally {
  fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
}
