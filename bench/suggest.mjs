// `node bench/suggest.mjs <clone>`: how often `bind --suggest` ranks a labelled test first, and among its five,
// and how often it offers nothing for a criterion that is labelled as having no test.
// The clone must be at a commit that suggest-labels.json names. Nothing in it is run. Build verdict first.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { suggest } from "../dist/index.js";

const labelled = JSON.parse(fs.readFileSync(new URL("suggest-labels.json", import.meta.url), "utf8"));
const [cwd] = process.argv.slice(2);
const head = cwd && execFileSync("git", ["rev-parse", "HEAD"], { cwd, encoding: "utf8" }).trim();
const labels = labelled.find(({ commit }) => commit === head);
if (!labels) {
  const known = labelled.map(({ repository, commit }) => `  ${repository} at ${commit}`);
  console.error(["Give the path of a clone of one of these:", ...known].join("\n"));
  process.exit(2);
}

const started = performance.now();
const { suggestions } = await suggest({ cwd, subjects: [labels.specs] });
const seconds = (performance.now() - started) / 1000;
console.log(`${labels.repository}: ${suggestions.length} criteria in ${seconds.toFixed(1)} s`);

const offered = new Map(suggestions.map(({ criterion, tests }) => [criterion, tests]));
for (const set of ["tuning", "held-out"]) {
  const links = labels.links.filter((link) => link.set === set && link.tests.length > 0);
  const untested = labels.links.filter((link) => link.set === set && link.tests.length === 0);
  const abstained = untested.filter(({ criterion }) => offered.get(criterion)?.length === 0).length;
  const lost = links.filter(({ criterion }) => offered.get(criterion)?.length === 0).length;
  const ranks = links.map(({ criterion, tests }) => offered.get(criterion)?.findIndex(({ id }) => tests.includes(id)));
  const count = (matches) => ranks.filter(matches).length;
  const [first, listed, absent] = [count((at) => at === 0), count((at) => at >= 0), count((at) => at === undefined)];
  console.log(`  ${set}: ${links.length} links, ${first} first, ${listed} in the top five, ${absent} not offered`);
  console.log(`    no test fits: ${abstained} of ${untested.length} that have none, and ${lost} that have one`);
}
