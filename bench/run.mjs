// `npm run bench -- [--rows edit,readme] [--rounds 3] [<project>…]` prints each result beside a baseline from the same run.
// A project is `mocha`, which is made up and has 2,000 quick tests, or a JSON file that describes a clone (projects.mjs).
// BENCH_FOLDER keeps the copies and their caches for another run, which suits profiling.
import fs from "node:fs";
import os from "node:os";
import { parseArgs } from "node:util";
import { large, tenth } from "./large.mjs";
import { madeUp, openClone } from "./projects.mjs";
import { seededBreaks } from "./reuse-breaks.mjs";
import { shards } from "./shards.mjs";
import { edit, fresh, proof, readme } from "./stops.mjs";
import { describeTime, run, scratch, startUp } from "./tools.mjs";

/** Each takes the projects and the number of rounds, and gives rows of the table. */
const ROWS = { edit, readme, fresh, proof, tenth, large, shards, breaks: seededBreaks };

try {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { rows: { type: "string" }, rounds: { type: "string", default: "3" } },
  });
  const chosen = values.rows?.split(",") ?? Object.keys(ROWS).filter((name) => name !== "tenth");
  const unknown = chosen.find((name) => !Object.hasOwn(ROWS, name));
  if (unknown) throw new Error(`There is no row "${unknown}". The rows are ${Object.keys(ROWS).join(", ")}.`);
  const rounds = Number(values.rounds);
  if (!Number.isInteger(rounds) || rounds < 1) throw new Error("--rounds takes a whole number, at least 1.");

  fs.mkdirSync(scratch, { recursive: true });
  const projects = (positionals.length > 0 ? positionals : ["mocha"]).map((name) =>
    name === "mocha" ? madeUp("mocha-2000", { modules: 100 }) : openClone(name),
  );
  const machine = `${os.availableParallelism()} cores (${os.cpus()[0].model}), ${Math.round(os.totalmem() / 2 ** 30)} GiB`;
  console.log(`Node ${process.version}, ${run(scratch, ["git", "--version"])}, ${machine}`);
  console.log(`A start-up is \`node -e 0\`: ${describeTime(startUp())}\n`);
  console.log("| Work | Measured | Baseline | Ratio | Target | Met |\n|---|---|---|---|---|---|");
  for (const name of chosen) {
    for await (const { work, measured, baseline, result, target, met } of await ROWS[name](projects, rounds)) {
      const verdict = met === undefined ? "" : met ? "yes" : "**no**";
      console.log(`| ${[work, measured, baseline, result, target, verdict].join(" | ")} |`);
    }
  }
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  if (!process.env.BENCH_FOLDER) fs.rmSync(scratch, { recursive: true, force: true });
}
