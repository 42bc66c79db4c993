// `npm start`: the real daemon on a copy of examples/feature. It needs no model, key or network.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

const CLI = fileURLToPath(new URL("../dist/verdict.js", import.meta.url));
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

function land(message, code, expectedExit) {
  fs.writeFileSync(inDemo("src/cart.js"), code);
  commit(message);
  verdict(0, "emit", "implement.completed", "shop/cart");
  verdict(expectedExit, "wait", "shop/cart", "--timeout", "2m");
}

async function tour() {
  fs.cpSync(fileURLToPath(new URL("feature", import.meta.url)), root, { recursive: true });
  const correct = fs.readFileSync(inDemo("src/cart.js"), "utf8");
  fs.rmSync(inDemo("src/cart.js"));
  git("init");
  commit("Specify the cart");

  step("1. The daemon starts on a repository with one Feature");
  const daemon = await startDaemon();
  try {
    step("2. An agent commits the cart and says it is done, but its total ignores quantities");
    const claims = "Verifies: shop/cart#ac:adds-item, shop/cart#ac:totals-quantities";
    land(`Build the cart\n\n${claims}`, correct.replace(" * item.quantity", ""), 1);

    step("3. The fix lands");
    land("Count quantities in the total\n\nVerifies: shop/cart#ac:totals-quantities", correct, 0);
  } finally {
    if (daemon.kill()) await once(daemon, "exit");
  }

  step("4. The views are deleted, and rebuilt from the receipts alone");
  const before = readViews();
  fs.rmSync(inDemo(VIEWS), { recursive: true });
  verdict(0, "rebuild");
  if (readViews() !== before) throw new Error("The rebuilt views differ");
  console.log("They are the same, byte for byte.");
  commit("Keep the verdicts");

  step(`The repository is in ${root}. Try:`);
  console.log(`  cd ${root}\n  alias verdict="node '${CLI}'"`);
  for (const command of ["log", "show shop/cart", "status", "check", "audit"]) console.log(`  verdict ${command}`);
  console.log('Then change src/cart.js, commit, and run "verdict status" again.');
}

try {
  await tour();
} catch (error) {
  console.error(`The demo failed in ${root}: ${error.message}`);
  process.exitCode = 1;
}
