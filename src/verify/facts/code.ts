import path from "node:path";
import { flatMapInTurn, groupBy } from "../../base/collections.ts";
import { escapeRegExp, withoutLine } from "../../base/text.ts";
import { type SourceFunction, withoutComments } from "../../execution/proof/functions.ts";
import { isProductPath } from "../../execution/proof/product.ts";
import { Prover } from "../../execution/proof/prover.ts";
import { readFilesAt } from "../../execution/proof/replaced.ts";
import { BINDINGS_FILE } from "../../specs/bindings/file.ts";
import { toStems } from "../../specs/bindings/suggest/terms.ts";
import type { Declaration } from "../../toolchains/source/declarations.ts";
import type { FileTrace } from "../../toolchains/trace.ts";
import type { Change } from "../change/change.ts";
import { type CodeChange, holdsLine, isProductCode, resolveFunctions } from "../change/code.ts";
import { type FactContext, oncePerChange } from "./context.ts";
import type { CheckedCriterion, CodeFacts, Reach } from "./facts.ts";
import { findSpecialCases, findTestChecks, readAnswers } from "./special-cases.ts";

/** What the changed code and the tests have to do with each other. It gives each passing claim its `reach`. */
export async function readCodeFacts(context: FactContext, criteria: readonly CheckedCriterion[]): Promise<CodeFacts> {
  const claims = criteria.filter(
    ({ claim, decision, tests }) => claim && decision.verdict === "pass" && decision.by === "check" && tests.length > 0,
  );
  for (const criterion of claims) criterion.reach = await readReach(context.change, criterion, indexTraces(context));
  if (context.prove) await markPassesOnBase(context, claims);
  return readChangedCode(context);
}

const indexTraces = oncePerChange(
  ({ runs }) => new Map(runs.flatMap(({ traces = [] }) => traces).map((trace) => [trace.file, trace])),
);

const readChangedCode = oncePerChange(async (context): Promise<CodeFacts> => {
  const code = await context.change.code();
  return {
    isChanged: code.lines.size > 0,
    testChecks: await findTestChecks(code),
    specialCases: await findSpecialCases(context),
  };
});

/** Parses the changed code ahead of `readCodeFacts`. That needs no test result, so it can be done while the tests run. */
export async function parseChangedCode(change: Change): Promise<void> {
  const { after, lines } = await change.code();
  for (const file of lines.keys()) await readAnswers(after, file);
}

export function listBoundTests({ subjects }: Change, id: string): Declaration[] {
  return subjects
    .flatMap(({ now }) => now?.found.bindings ?? [])
    .flatMap(({ criterion, test }) => (criterion === id ? (test?.declaration ?? []) : []));
}

/** Runs the tests of first claims on the base's source, unless it is known already whether they need the change. */
async function markPassesOnBase(
  { session, change, fresh }: FactContext,
  claims: readonly CheckedCriterion[],
): Promise<void> {
  const { base, head } = change;
  const open = claims.filter(
    ({ claim, wasBound, reach }) => claim?.kind !== "workflow" && !wasBound && reach && reach.heldAlready === undefined,
  );
  const source =
    open.length > 0 ? await readFilesAt(base, await (await change.code()).after.changedFiles()) : undefined;
  if (!source) return;
  session.progress("Running the claims' tests on the base's source.");
  const prover = await Prover.open(await session.executorFor(head), { base, fresh });
  const replaced = await prover.runReplaced(
    source,
    open.flatMap(({ tests }) => tests),
  );
  const results = replaced.status === "ran" ? replaced.runs.flatMap(({ tests }) => tests) : [];
  const statusesById = groupBy(results, ({ id }) => id);
  for (const { reach, tests } of open) {
    if (reach)
      reach.heldAlready = tests.every(({ id }) => statusesById.get(id)?.every(({ status }) => status === "passed"));
  }
}

async function readReach(change: Change, criterion: CheckedCriterion, traces: Map<string, FileTrace>): Promise<Reach> {
  const { files, project } = change;
  const code = await change.code();
  const { id, text, proof } = criterion.decision;
  const own = criterion.tests.map(({ id, file }) => ({ file: traces.get(file), test: traces.get(file)?.tests[id] }));
  const refs = own.flatMap(({ test }) => test?.functions ?? []);
  const functions = await resolveFunctions(code, refs);
  const setup = await resolveFunctions(
    code,
    own.flatMap(({ file }) => file?.setup?.functions ?? []),
  );
  const loaded = new Set(own.flatMap(({ file }) => file?.paths ?? []));
  const isFullyTraced = own.every(({ file, test }) => test && !file?.unknown);

  const specs = new Set(change.subjects.map(({ now }) => withoutLine(now?.found.criteria[0]?.location)));
  // Ticking a task and binding a test are ways to claim work, and no part of it.
  const isRecord = (file: string): boolean =>
    specs.has(file) || [BINDINGS_FILE, ".gitattributes", withoutLine(criterion.claim?.by)].includes(file);
  const changed = files
    .map((file) => file.path)
    .filter((file) => isProductPath(file) && project.isSource(file) && !isRecord(file));
  const usesFile = async (file: string): Promise<boolean> =>
    loaded.has(file) && (await changesOutsideFunctions(code, file));
  const changedFunctions = await code.functions();
  const usesChange = isFullyTraced
    ? [...functions, ...setup].some((each) => changedFunctions.includes(each)) ||
      (await Promise.all(changed.map(usesFile))).includes(true)
    : changed.length > 0;

  const sources = await flatMapInTurn(listBoundTests(change, id), async ({ path: file, start, end }) => [
    (await code.after.read(file)).slice(start, end),
  ]);
  const isIdle = isFullyTraced && functions.length === 0 && proof?.grade === "unproven";
  const standIn = isIdle ? await findStandIn(code, sources, [...loaded]) : undefined;
  const isAdded = ({ file }: SourceFunction): boolean =>
    files.some((each) => each.path === file && each.change === "added");
  const needsChange = proof?.edit?.kind === "base" || (functions.length > 0 && usesChange && functions.every(isAdded));
  const testWords = [...sources, ...criterion.tests.map(({ title }) => title)].join(" ");
  return {
    usesChange,
    heldAlready: needsChange ? false : usesChange ? undefined : true,
    sharesWords: shareWords(text, testWords, id),
    standIn: standIn && { name: standIn.name, file: standIn.file, line: standIn.line, digest: standIn.digest },
  };
}

/** The criterion's id does not count, since the binding itself puts that into the test. */
function shareWords(criterion: string, test: string, id: string): boolean {
  const own = new Set(toStems(test.replaceAll(id, "")));
  return toStems(criterion.replace(/^\W*\p{Lu}+-?[\d.]+\W/u, "")).some((stem) => own.has(stem));
}

/** A constant, an import or a data file can change what a test sees, though no function that it runs has changed. */
async function changesOutsideFunctions({ after, lines }: CodeChange, file: string): Promise<boolean> {
  const functions = await after.functions(file);
  const text = (await after.read(file)).split("\n");
  const numbers = lines.get(file) ?? [];
  const isOutside = (line: number): boolean =>
    /\w/.test(withoutComments(file, text[line - 1] ?? "")) && !functions.some((each) => holdsLine(each, line));
  return numbers.length === 0 || numbers.some(isOutside);
}

/** A function that the tests call by its bare name or by its module's. Any other object may have a method of that name. */
async function findStandIn(code: CodeChange, texts: string[], loaded: string[]): Promise<SourceFunction | undefined> {
  const functions = await flatMapInTurn(loaded.filter(isProductCode), (file) => code.after.functions(file));
  return functions.find(({ name, file, source }) => {
    const call = new RegExp(
      String.raw`(?<![\w$.])(?:${escapeRegExp(path.parse(file).name)}\.)?${escapeRegExp(name)}\(`,
    );
    // A decorator may answer from a cache that an earlier test filled.
    return name !== "" && !source.startsWith("@") && texts.some((text) => call.test(text));
  });
}
