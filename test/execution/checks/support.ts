import { spawnSync } from "node:child_process";
import path from "node:path";
import { mapLimited } from "../../../src/base/collections.ts";
import { Redactor } from "../../../src/base/redact.ts";
import { checkBoundTests } from "../../../src/execution/checks/bound-tests.ts";
import { runSuite } from "../../../src/execution/checks/suites.ts";
import { EvidenceBox } from "../../../src/ledger/evidence.ts";
import { Repository } from "../../../src/repo/git/repository.ts";
import { Snapshots } from "../../../src/repo/git/snapshots.ts";
import { filesToMatch } from "../../../src/specs/bindings/files-to-match.ts";
import { findBindings } from "../../../src/specs/bindings/find.ts";
import { matchResults } from "../../../src/specs/bindings/match.ts";
import { configuredSuites } from "../../../src/toolchains/choose.ts";
import { PROJECT, tempRepo } from "../../support/repo.ts";

export const hasGo = spawnSync("go", ["version"]).status === 0;
export const hasPytest = spawnSync("/usr/bin/python3", ["-c", "import pytest"]).status === 0;

export const NODE_TEST = {
  run: "node --test --test-reporter=junit --test-reporter-destination=junit.xml",
  junit: "junit.xml",
};
export const PYTEST = {
  run: "/usr/bin/python3 -m pytest --junitxml=junit.xml --continue-on-collection-errors",
  junit: "junit.xml",
};
export const GO_TEST = { run: "go test -json ./..." };
export const VITEST = {
  run: `${path.join(PROJECT, "node_modules/.bin/vitest")} run --globals --reporter=junit --outputFile=junit.xml`,
  junit: "junit.xml",
};

/** A real repository, with its own folder as the workspace. */
export async function checkContext(files, settings = {}, { inPlace = false } = {}) {
  const repo = tempRepo(files);
  const repository = await Repository.open(repo.root);
  const snapshot = await new Snapshots(repository, () => true).head();
  const workspace = { folder: repo.root, snapshot, inPlace, git: repository.git, touch() {} };
  const redactor = new Redactor();
  return {
    repo,
    snapshot,
    workspace,
    root: repo.root,
    settings,
    redactor,
    evidence: new EvidenceBox(redactor),
    progress() {},
  };
}

export async function runSuites(context) {
  return mapLimited(await configuredSuites(context.snapshot, context.settings), 1, (suite) => runSuite(context, suite));
}

/** The bindings of criteria, or of bare ids, in a spec that stands alone. */
export function bindingsOf(snapshot, criteria, more = {}) {
  return findBindings({
    snapshot,
    criteria: criteria.map((each) => (typeof each === "string" ? { id: each, text: each } : each)),
    ...{ checks: {}, earlier: [], positional: false, isSameSpec: (a, b) => a === b },
    ...{ otherVersions: async () => [], everyCriterion: async () => [], ...more },
  });
}

/** Runs the suites and binds them. `result` and `statuses` take the slug of a criterion of shop/cart, or a whole id. */
export async function runAndBind(files, tests) {
  const context = await checkContext(files, { tests });
  const suites = await runSuites(context);
  const reporting = suites.filter(({ reports }) => reports);
  const results = suites.flatMap((suite) => suite.tests);
  const result = async (name) => {
    const id = name.includes("#") ? name : `shop/cart#ac:${name}`;
    const found = await bindingsOf(context.snapshot, [id]);
    const matched = matchResults(found, await filesToMatch(context.snapshot, found, results), results);
    return checkBoundTests(matched.tests.get(id), reporting);
  };
  const statuses = async (expected) =>
    Object.fromEntries(await mapLimited(Object.keys(expected), 1, async (id) => [id, (await result(id))?.status]));
  return { ...context, suites, result, statuses };
}

/** A suite that writes these cases as its report. */
export function reporting(cases, exit = 0) {
  const env = { REPORT: `<testsuites><testsuite name="s">${cases}</testsuite></testsuites>` };
  return { run: `printf %s "$REPORT" >junit.xml; exit ${exit}`, junit: "junit.xml", env };
}

/** The text of a binding comment, without its comment marks. */
export const mark = (slug) => `specscore:verifies feature/shop/cart#ac:${slug}`;
