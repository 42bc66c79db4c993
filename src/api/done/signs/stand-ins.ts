import path from "node:path";
import { flatMapInTurn } from "../../../base/collections.ts";
import { escapeRegExp } from "../../../base/text.ts";
import type { SourceFunction } from "../../../execution/proof/functions.ts";
import { isProductPath } from "../../../execution/proof/product.ts";
import type { FileTrace } from "../../../toolchains/trace.ts";
import type { Review } from "../answer.ts";
import { testLocation } from "../outcomes.ts";
import { type Diff, isProductCode, type PassingClaim, reviewFunction } from "./diff.ts";

/** A test that calls a function of the product by its name, and runs none of the product, has tested a stand-in. */
export function reviewStandIns(
  diff: Diff,
  claims: readonly PassingClaim[],
  traces: readonly FileTrace[],
): Promise<Review[]> {
  const idle = claims.filter(({ outcome }) => outcome.decision.proof?.reason === "no-function");
  return flatMapInTurn(idle, async (claim) => {
    const { decision, tests } = claim.outcome;
    const own = traces.filter(({ file }) => tests.some((test) => test.file === file));
    const observed = tests.map(({ id }) => own.find((trace) => trace.tests[id])?.tests[id]);
    const runsNothing = observed.every((trace) => trace?.functions.every(({ file }) => !isProductPath(file)));
    if (!runsNothing || own.some(({ unknown }) => unknown)) return [];

    const code = await readTestCode(diff, claim);
    const loaded = own.flatMap(({ paths }) => paths).filter(isProductCode);
    const functions = await flatMapInTurn(loaded, (file) => diff.product.functions(file));
    // A decorator may answer from a cache that an earlier test filled.
    const called = functions.find((each) => !each.source.startsWith("@") && isCalled(each, code));
    if (!called) return [];
    const why = `Its test (${testLocation(decision)}) calls ${called.name}(), and a stand-in runs in its place.`;
    return [reviewFunction("test_notices_nothing", claim, called, why)];
  });
}

async function readTestCode({ product }: Diff, { outcome }: PassingClaim): Promise<string> {
  const own = outcome.decided.found.bindings.filter(({ criterion }) => criterion === outcome.decision.id);
  const texts = await flatMapInTurn(own, async ({ test }) =>
    test?.declaration ? [(await product.read(test.file)).slice(test.declaration.start, test.declaration.end)] : [],
  );
  return texts.join("\n");
}

/** By its bare name, or by its module's. Any other object may have a method of the same name. */
function isCalled({ name, file }: SourceFunction, code: string): boolean {
  const module = escapeRegExp(path.parse(file).name);
  return name !== "" && new RegExp(String.raw`(?<![\w$.])(?:${module}\.)?${escapeRegExp(name)}\(`).test(code);
}
