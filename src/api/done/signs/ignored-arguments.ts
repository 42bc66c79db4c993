import { mapLimited } from "../../../base/collections.ts";
import { type SourceFunction, withoutComments } from "../../../execution/proof/functions.ts";
import { joinNotes, type Notes } from "../answer.ts";
import { type Diff, type PassingClaim, place, reviewFunction } from "./diff.ts";

const ENDS_IN_CONSTANT = /(?:\{|:|=>)\s*(?:return\s+)?(?:-?[\d.]+|"[^"]*"|'[^']*')\s*;?\s*\}?\s*$/;

/** A constant in place of a calculation goes to a person when it is all that a claim's tests run of the work. */
export async function findIgnoredArguments(diff: Diff, claims: readonly PassingClaim[]): Promise<Notes> {
  const notes = await mapLimited(diff.functions.filter(ignoresArguments), 1, async (each): Promise<Notes> => {
    const code = withoutComments(each.file, (await diff.product.read(each.file)).slice(each.start, each.end));
    const claim = claims.find(({ changed }) => changed.length === 1 && changed[0] === each);
    const why = `${each.name}() ignores its arguments`;
    if (claim && onlyReturnsConstant(code)) {
      return { review: [reviewFunction("written_for_test", claim, each, `${why}, and returns a constant.`)] };
    }
    return each.returnsValue ? { doubts: [{ what: "ignores_arguments", at: place(each), why: `${why}.` }] } : {};
  });
  return joinNotes(notes);
}

function ignoresArguments({ name, parameters, unusedParameters }: SourceFunction): boolean {
  return Boolean(name) && parameters.length > 0 && unusedParameters.length === parameters.length;
}

function onlyReturnsConstant(code: string): boolean {
  const branches = code.match(/\b(?:return|if)\b/g) ?? [];
  return branches.length <= 1 && ENDS_IN_CONSTANT.test(code);
}
