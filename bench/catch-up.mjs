// Rows that read a long event log.
import fs from "node:fs";
import path from "node:path";
import { eventLine, eventLog, LOG, project, remove, SLUGS, write } from "./data.mjs";
import { amount, measured, medians, race, ratio, run, timed, verdict } from "./tools.mjs";

const JQ = ["jq", "-c", 'select(.name == "implement.completed")', LOG];
// The least that Node can do: it looks for one name, parses those lines, and checks no other.
const BARE_SEARCH = `
  const [log, buffer, found] = [fs.openSync("${LOG}"), Buffer.allocUnsafe(1 << 18), []];
  for (let offset = 0, count; (count = fs.readSync(log, buffer, 0, buffer.length, offset)); ) {
    const lines = buffer.subarray(0, buffer.lastIndexOf(10, count - 1) + 1);
    for (let hit = -1; (hit = lines.indexOf(".comple", hit + 1)) >= 0; )
      found.push(JSON.parse(lines.toString("utf8", lines.lastIndexOf(10, hit) + 1, lines.indexOf(10, hit))));
    offset += lines.length;
  }
  assert.equal(found.length, 10_000);`;

/** A project with a warm checkout. */
function warmProject(name) {
  const cwd = project(name);
  run(cwd, verdict("verify", SLUGS[0]));
  return cwd;
}

/** Leaves it with no receipt, no cache, and a log that `fill` writes. */
function startOver(cwd, fill) {
  run(cwd, ["git", "clean", "-fdq"]);
  remove(cwd, ".git/verdict/cache");
  fill(path.join(cwd, LOG));
  // Our first synced append would otherwise pay for flushing the log.
  run(cwd, ["sync", LOG]);
}

function catchUp(cwd) {
  const began = Date.now();
  const { ms, mb } = measured(cwd, "watch", "--once");
  const { receipts } = JSON.parse(run(cwd, verdict("log", "--json")));
  if (receipts.length !== 1) throw new Error("The triggers did not share one run");
  return { ms, mb, untilRun: Date.parse(receipts[0].started_at) - began };
}

export function firstCatchUp(events) {
  const cwd = warmProject("catch-up");
  return medians(3, () => {
    startOver(cwd, (log) => fs.copyFileSync(eventLog(events), log));
    return catchUp(cwd);
  });
}

export function log() {
  const [cwd, short] = ["catch-up", "short-log"].map(warmProject);
  const { ms, mb, untilRun, jq, search, one } = medians(11, () => {
    startOver(cwd, (file) => fs.copyFileSync(eventLog(1_000_000), file));
    startOver(short, (file) => fs.writeFileSync(file, eventLine("implement.completed", SLUGS[0])));
    const baselines = { jq: timed(cwd, JQ), search: timed(cwd, [process.execPath, "-e", BARE_SEARCH]) };
    return { ...baselines, one: catchUp(short).ms, ...catchUp(cwd) };
  });
  write(short, { [LOG]: "" });
  const [restart, bare] = race(
    11,
    [cwd, short].map((root) => ({ cwd: root, argv: verdict("watch", "--once") })),
  );
  return [
    ratio("First catch-up on 1,000,000 events, with its run", ms, "`jq` selecting ours", jq, 1 / 10),
    ratio("The same, until its run starts", untilRun, "`jq` selecting ours", jq, 1 / 10),
    ratio("The same, with its run", ms, "one trigger's catch-up and run, plus a bare search in Node", one + search),
    amount("Its peak memory", mb, " MB", 150),
    ratio("Restart on that log", restart, "on an empty log", bare, 1.5),
  ];
}
