// Rows that time one command.
import fs from "node:fs";
import path from "node:path";
import { firstCatchUp } from "./catch-up.mjs";
import { commit, history, IDS, ledger, project, remove, SLUGS, write } from "./data.mjs";
import { amount, BARE_NODE, measured, medians, race, ratio, run, scratch, timed, verdict } from "./tools.mjs";

const PEER = "@opengsd/gsd-core@1.14.0";
const count = (number) => number.toLocaleString("en");

export function version() {
  const [ours, node] = race(41, [{ argv: verdict("--version") }, { argv: BARE_NODE }]);
  return [ratio("`verdict --version`", ours, "`node -e 0`", node, 1.5)];
}

export function status() {
  const cwd = ledger(100);
  const subjects = JSON.parse(run(cwd, verdict("status", "--json"))).subjects;
  if (subjects.filter(({ freshness }) => freshness === "current").length !== 25) throw new Error("Not all are current");
  const jobs = [
    { cwd, argv: verdict("status") },
    { cwd, argv: verdict("status", SLUGS[0]) },
    { argv: BARE_NODE },
    peerJob(),
  ];
  const [all, one, node, peer] = race(21, jobs);
  const [cold] = race(7, [{ ...jobs[0], before: () => remove(cwd, ".git/verdict/cache") }]);
  return [
    ratio("`status`, 25 Features", all, "`node -e 0`", node, 6),
    ratio("The same with no cache", cold, "`node -e 0`", node),
    ratio("`status`, one Feature", one, "GSD `verification status`", peer, 1),
  ];
}

/** The peer's helper on one verified phase. It is installed outside the project, for this row only. */
function peerJob() {
  const cwd = path.join(scratch, "peer");
  const phase = ".planning/phases/01-cart";
  const argv = [
    process.execPath,
    "node_modules/@opengsd/gsd-core/gsd-core/bin/gsd-tools.cjs",
    "verification",
    "status",
    phase,
  ];
  if (!fs.existsSync(path.join(cwd, argv[1]))) {
    write(cwd, { "package.json": "{}", ".gitignore": "node_modules\n" });
    run(cwd, ["npm", "install", "--ignore-scripts", "--silent", PEER], { userEnvironment: true });
    run(cwd, ["git", "init", "-q"]);
    commit(cwd, "Build", {
      [`${phase}/01-01-SUMMARY.md`]: "# Done\n",
      [`${phase}/01-VERIFICATION.md`]: "---\nstatus: passed\n---\n",
    });
  }
  if (JSON.parse(run(cwd, argv)).status !== "passed") throw new Error("The peer did not read its phase");
  return { cwd, argv };
}

const DRY_RUN = verdict("verify", "--all", "--dry-run");
const coldClaims = (cwd) => ({ cwd, argv: DRY_RUN, before: () => remove(cwd, ".git/verdict") });

export function claims() {
  const cwd = history(100_000);
  const { plans } = JSON.parse(run(cwd, [...DRY_RUN, "--json"]));
  if (plans.flatMap(({ criteria }) => criteria).filter(({ commits }) => commits.length >= 2).length !== 200)
    throw new Error("Claims are missing");
  const format = "--format=%H%n%s%n%b%x00";
  const [ours, pass] = race(7, [coldClaims(cwd), { cwd, argv: ["git", "log", format] }]);
  const greps = IDS.reduce(
    (total, id) => total + timed(cwd, ["git", "log", "--extended-regexp", `--grep=^Verifies:.*${id}`, format]),
    0,
  );

  return [
    ratio("Claims for 200 criteria in 100,000 commits, cold", ours, "one `git log` pass", pass, 2),
    ratio("The same", ours, "a grep for each criterion", greps, 1 / 50),
  ];
}

export function increment() {
  const oneMore = (root) => {
    // A dry run writes nothing, so a real one fills the cache.
    const before = () => run(root, verdict("verify", SLUGS[0])) + commit(root, `More\n\nVerifies: ${IDS[0]}`);
    return { cwd: root, argv: DRY_RUN, before };
  };
  const [large, few] = race(9, [oneMore(history(100_000)), oneMore(history(1_000))]);
  return [ratio("Claims after one more commit", large, "in 1,000 commits", few, 1.5)];
}

export function suite() {
  const cwd = project("suite", { seconds: 10 });
  const { receipts } = JSON.parse(run(cwd, verdict("verify", "--all", "--json")));
  if (
    receipts.flatMap(({ criteria }) => criteria).filter(({ verdict: found, by }) => found === "pass" && by === "check")
      .length !== 200
  )
    throw new Error("The suite did not decide all");
  const [ours, direct] = race(5, [
    { cwd, argv: verdict("verify", "--all") },
    { cwd, argv: ["sh", "suite.sh", "10"] },
  ]);
  return [ratio("A 10 s suite that decides 25 Features, warm", ours, "the suite alone", direct, 1.1)];
}

export function replay() {
  const cwd = ledger(10_000);
  const cat = (...patterns) => ({
    cwd,
    argv: ["xargs", "-0", "cat"],
    input: run(cwd, ["git", "ls-files", "-z", ...patterns]),
  });
  const jobs = [
    { cwd, argv: verdict("rebuild", "--check") },
    cat("receipts/feature", "*/_verify/*"),
    { cwd, argv: verdict("audit") },
    cat("receipts"),
  ];
  const [rebuild, catViews, audit, catLedger] = race(7, jobs);
  return [
    ratio("`rebuild --check`, 10,000 receipts", rebuild, "`cat` of receipts and views", catViews, 4),
    ratio("`audit`, 10,000 receipts", audit, "`cat` of receipts and evidence", catLedger, 4),
  ];
}

/** Each run follows a commit, as real ones do. */
const oneMoreRun = (cwd) => ({
  cwd,
  argv: verdict("verify", SLUGS[0]),
  before: () => commit(cwd, "Change", { "src/changed.js": String(Math.random()) }),
});

function copyOf(root) {
  const copy = `${root}-copy`;
  remove(copy, "");
  run(scratch, ["cp", "-a", root, copy]);
  run(copy, verdict("verify", SLUGS[0]));
  run(copy, ["sync", "-f", "."]);
  return copy;
}

export function growth() {
  const roots = [ledger(10_000), ledger(100)];
  const [statusLarge, statusSmall] = race(
    15,
    roots.map((cwd) => ({ cwd, argv: verdict("status") })),
  );
  const [runLarge, runSmall, runDeep] = race(
    15,
    [...roots, ledger(10_000, SLUGS.slice(0, 1))].map(copyOf).map(oneMoreRun),
  );
  return [
    ratio("`status`, 10,000 receipts", statusLarge, "on 100", statusSmall, 2),
    ratio("One more run, 10,000 receipts", runLarge, "on 100", runSmall, 2),
    ratio("The same with all 10,000 on its own Feature", runDeep, "on 100", runSmall, 2),
  ];
}

/** The large rows at ten times the size. */
export function tenfold() {
  const thrice = (cwd, args, before) =>
    medians(3, () => {
      before?.(cwd);
      return measured(cwd, ...args);
    });
  const change = (cwd) => void commit(cwd, "Change", { "src/changed.js": String(Math.random()) });
  const jobs = [
    [
      "Claims, cold",
      100_000,
      "commits",
      (size) => thrice(history(size), DRY_RUN.slice(2), (cwd) => remove(cwd, ".git/verdict")),
    ],
    ["First catch-up", 1_000_000, "events", firstCatchUp],
    ["`rebuild --check`", 10_000, "receipts", (size) => thrice(ledger(size), ["rebuild", "--check"])],
    ["`audit`", 10_000, "receipts", (size) => thrice(ledger(size), ["audit"])],
    ["`status`", 10_000, "receipts", (size) => thrice(ledger(size), ["status"])],
    ["One more run", 10_000, "receipts", (size) => thrice(copyOf(ledger(size)), ["verify", SLUGS[0]], change)],
  ];
  return jobs.flatMap(([work, size, unit, measure]) => {
    const [small, large] = [measure(size), measure(size * 10)];
    const title = `${work}, ${count(size * 10)} ${unit}`;
    const memory = amount(
      `${title}: peak memory, ${Math.round(large.mb)} MB against ${Math.round(small.mb)}`,
      large.mb / small.mb,
      "×",
      10,
    );
    return [ratio(title, large.ms, `on ${count(size)}`, small.ms, 10), memory];
  });
}
