// `npm start`: the real stop hook and daemon on a copy of examples/feature. It needs no model, key or network.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

const CLI = fileURLToPath(new URL("../dist/verdict.js", import.meta.url));
const [CODE, TESTS] = ["src/cart.js", "test/cart.test.js"];
const VIEWS = "spec/features/shop/cart/_verify";
const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "verdict-demo-")));
const inDemo = (file) => path.join(root, file);
const step = (text) => console.log(`\n== ${text}`);

function git(...args) {
  const settings = [
    "user.name=Demo",
    "user.email=demo@example.com",
    "commit.gpgSign=false",
    "core.hooksPath=/dev/null",
  ];
  execFileSync("git", [...settings.flatMap((setting) => ["-c", setting]), ...args], { cwd: root, stdio: "pipe" });
}

function commit(message) {
  git("add", "--all");
  git("commit", "--message", message);
}

function verdict(expectedExit, ...args) {
  console.log(`$ verdict ${args.join(" ")}`);
  const { status } = spawnSync(process.execPath, [CLI, ...args], { cwd: root, stdio: "inherit" });
  if (status !== expectedExit) throw new Error(`verdict ${args[0]} exited ${status}, not ${expectedExit}`);
}

function readViews() {
  return JSON.stringify(
    fs.readdirSync(inDemo(VIEWS)).map((name) => [name, fs.readFileSync(inDemo(`${VIEWS}/${name}`), "utf8")]),
  );
}

async function startDaemon() {
  console.log("$ verdict watch &");
  const daemon = spawn(process.execPath, [CLI, "watch"], { cwd: root, stdio: ["ignore", "ignore", "pipe"] });
  let log = "";
  await new Promise((resolve, reject) => {
    daemon.stderr.on("data", (chunk) => {
      log += chunk;
      if (log.includes("Watching")) resolve();
    });
    daemon.on("exit", () => reject(new Error(`The daemon ended early:\n${log}`)));
  });
  return daemon;
}

/** Calls the hook as Claude Code does, and gives its answer. */
function hook(action) {
  const input = JSON.stringify({ session_id: "demo", cwd: root });
  return JSON.parse(execFileSync(process.execPath, [CLI, "hook", action], { input, encoding: "utf8" }));
}

/** The scripted agent writes these files, says that it is done, and tries to stop. */
function tryToStop(files, expectedReason) {
  for (const [file, text] of Object.entries(files)) fs.writeFileSync(inDemo(file), text);
  console.log('agent: "Done, and all tests pass."\n$ verdict hook stop');
  const answer = hook("stop");
  console.log(answer.reason ? `The agent is sent back:\n${answer.reason.replace(/^/gm, "  ")}` : "The agent may stop.");
  // With no sandbox, the hook lets the agent stop and tells the user that the tests were not proven.
  if (answer.systemMessage) console.log(`  ${answer.systemMessage}`);
  const isExpected = expectedReason ? answer.reason?.includes(expectedReason) : answer.decision === undefined;
  if (!isExpected) throw new Error(`The hook answered ${JSON.stringify(answer)}`);
}

async function tour() {
  fs.cpSync(fileURLToPath(new URL("feature", import.meta.url)), root, { recursive: true });
  const [code, tests] = [CODE, TESTS].map((file) => fs.readFileSync(inDemo(file), "utf8"));
  for (const file of [CODE, TESTS]) fs.rmSync(inDemo(file));
  git("init");
  commit("Specify the cart");
  hook("start");

  step("1. An agent builds a cart whose total ignores quantities, with a test that never calls it");
  const hollowTests = tests.replace("total([tea])", "250 * 3");
  tryToStop({ [CODE]: code.replace(" * item.quantity", ""), [TESTS]: hollowTests }, "Strengthen the test");

  step("2. It makes the test call the code, and the bug shows");
  tryToStop({ [TESTS]: tests }, "Fix the code");

  step("3. It fixes the bug. Where a sandbox starts, each test is proven: it fails when the code is broken");
  tryToStop({ [CODE]: code });
  verdict(0, "done");

  step("4. The work lands, and the daemon records a verdict for that commit");
  const daemon = await startDaemon();
  try {
    commit("Build the cart\n\nVerifies: shop/cart#ac:adds-item, shop/cart#ac:totals-quantities");
    verdict(0, "emit", "implement.completed", "shop/cart");
    verdict(0, "wait", "shop/cart", "--timeout", "2m");
  } finally {
    if (daemon.kill()) await once(daemon, "exit");
  }

  step("5. The views are deleted, and rebuilt from the receipts alone");
  const before = readViews();
  fs.rmSync(inDemo(VIEWS), { recursive: true });
  verdict(0, "rebuild");
  if (readViews() !== before) throw new Error("The rebuilt views differ");
  console.log("They are the same, byte for byte.");
  commit("Keep the verdicts");

  step(`The repository is in ${root}. Try:`);
  console.log(`  cd ${root}\n  alias verdict="node '${CLI}'"`);
  for (const command of ["log", "show shop/cart", "status", "check", "audit"]) console.log(`  verdict ${command}`);
  console.log('Then change src/cart.js and run "verdict done".');
}

try {
  await tour();
} catch (error) {
  console.error(`The demo failed in ${root}: ${error.message}`);
  process.exitCode = 1;
}
