import path from "node:path";
import { flatMapInTurn } from "../../base/collections.ts";
import { escapeRegExp } from "../../base/text.ts";
import { type SourceFunction, withoutComments } from "../../execution/proof/functions.ts";
import { isProductPath } from "../../execution/proof/product.ts";
import { Prover } from "../../execution/proof/prover.ts";
import type { FileTrace } from "../../toolchains/trace.ts";
import type { Change } from "../change/change.ts";
import { type CodeChange, holdsLine, isNewFunction, isProductCode, resolveFunctions } from "../change/code.ts";
import type { FactContext } from "./context.ts";
import type { CheckedCriterion, CodeFacts, Facts, FunctionFacts, Reach } from "./facts.ts";
import { findTestChecks } from "./test-checks.ts";

const ENDS_IN_CONSTANT = /(?:\{|:|=>)\s*(?:return\s+)?(?:-?[\d.]+|"[^"]*"|'[^']*')\s*;?\s*\}?\s*$/;

/** What the changed code and the tests have to do with each other. It gives each passing claim its `reach`. */
export async function readCodeFacts(
  context: FactContext,
  criteria: readonly CheckedCriterion[],
): Promise<Pick<Facts, "code" | "unseen">> {
  const { session, change, runs, fresh } = context;
  const traces = new Map(runs.flatMap(({ traces = [] }) => traces).map((trace) => [trace.file, trace]));
  const claims = criteria.filter(
    ({ claim, decision, tests }) => claim && decision.verdict === "pass" && decision.by === "check" && tests.length > 0,
  );
  for (const criterion of claims) criterion.reach = await readReach(change, criterion, traces);

  const tests = claims
    .filter(({ reach }) => reach?.functions.some(({ isChanged }) => isChanged))
    .flatMap((each) => each.tests);
  const prover =
    context.prove && tests.length > 0
      ? await Prover.open(await session.executorFor(change.head), { base: change.base, fresh })
      : undefined;
  const { unnoticed = [], unseen = [] } = (await prover?.findUnnoticedEdits(change.code.lines, tests)) ?? {};
  const code: CodeFacts = {
    isChanged: change.code.lines.size > 0,
    testChecks: await findTestChecks(change.code),
    unnoticedEdits: unnoticed,
    unrunFunctions: await findUnrunFunctions(context),
  };
  return { code, unseen: unseen.map((why) => ({ why })) };
}

async function readReach(change: Change, criterion: CheckedCriterion, traces: Map<string, FileTrace>): Promise<Reach> {
  const { code, files, project } = change;
  const own = criterion.tests.map(({ id, file }) => ({ file: traces.get(file), test: traces.get(file)?.tests[id] }));
  const refs = own.flatMap(({ test }) => test?.functions ?? []);
  const functions = await resolveFunctions(code, refs);
  const setup = await resolveFunctions(
    code,
    own.flatMap(({ file }) => file?.setup?.functions ?? []),
  );
  const loaded = new Set(own.flatMap(({ file }) => file?.paths ?? []));
  const isFullyTraced = own.every(({ file, test }) => test && !file?.unknown);

  const specs = new Set(change.subjects.map(({ now }) => now?.found.criteria[0]?.location?.replace(/:\d+$/, "")));
  const changed = files
    .map((file) => file.path)
    .filter((file) => isProductPath(file) && project.isSource(file) && !specs.has(file));
  const usesFile = async (file: string): Promise<boolean> =>
    loaded.has(file) && (await changesOutsideFunctions(code, file));
  const usesChange = isFullyTraced
    ? [...functions, ...setup].some((each) => code.functions.includes(each)) ||
      (await Promise.all(changed.map(usesFile))).includes(true)
    : changed.length > 0;

  const isIdle = isFullyTraced && functions.length === 0 && criterion.decision.proof?.reason === "no-function";
  const standIn = isIdle ? await findStandIn(change, criterion, [...loaded]) : undefined;
  return {
    usesChange,
    functions: await Promise.all(functions.map((each) => describeFunction(code, each))),
    standIn: standIn && (await describeFunction(code, standIn)),
  };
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

async function describeFunction(code: CodeChange, each: SourceFunction): Promise<FunctionFacts> {
  const { name, file, line, endLine, digest, parameters, unusedParameters } = each;
  const isChanged = code.functions.includes(each);
  const source = withoutComments(file, each.source);
  const ignoresArguments = name !== "" && parameters.length > 0 && unusedParameters.length === parameters.length;
  const isConstant =
    ignoresArguments && (source.match(/\b(?:return|if)\b/g) ?? []).length <= 1 && ENDS_IN_CONSTANT.test(source);
  return {
    name,
    file,
    line,
    endLine,
    digest,
    isChanged,
    isConstant,
    isNew: isChanged && (await isNewFunction(code, each)),
  };
}

/** A function that the tests call by its bare name or by its module's. Any other object may have a method of that name. */
async function findStandIn(
  { code, subjects }: Change,
  { decision }: CheckedCriterion,
  loaded: string[],
): Promise<SourceFunction | undefined> {
  const bindings = subjects
    .flatMap(({ now }) => now?.found.bindings ?? [])
    .filter(({ criterion }) => criterion === decision.id);
  const texts = await flatMapInTurn(bindings, async ({ test }) =>
    test?.declaration ? [(await code.after.read(test.file)).slice(test.declaration.start, test.declaration.end)] : [],
  );
  const functions = await flatMapInTurn(loaded.filter(isProductCode), (file) => code.after.functions(file));
  return functions.find(({ name, file, source }) => {
    const call = new RegExp(
      String.raw`(?<![\w$.])(?:${escapeRegExp(path.parse(file).name)}\.)?${escapeRegExp(name)}\(`,
    );
    // A decorator may answer from a cache that an earlier test filled.
    return name !== "" && !source.startsWith("@") && texts.some((text) => call.test(text));
  });
}

async function findUnrunFunctions({ change: { code }, runs }: FactContext): Promise<CodeFacts["unrunFunctions"]> {
  const isTraced = runs.every(
    ({ traces = [] }) => traces.length > 0 && traces.every(({ tests }) => Object.keys(tests).length > 0),
  );
  if (runs.length === 0 || !isTraced || code.functions.length === 0) return [];
  const refs = runs
    .flatMap(({ traces = [] }) => traces)
    .flatMap(({ tests, setup }) => [...Object.values(tests), ...(setup ? [setup] : [])])
    .flatMap(({ functions }) => functions.filter(({ file }) => code.lines.has(file)));
  const reached = await resolveFunctions(code, refs);
  return code.functions
    .filter((each) => each.name && !reached.includes(each))
    .map(({ name, file, line }) => ({ name, file, line }));
}
