import path from "node:path";
import { Cache } from "../../base/cache.ts";
import { flatMapInTurn, mapInTurn, mapLimited } from "../../base/collections.ts";
import { digestOf, sha256 } from "../../base/digest.ts";
import type { JudgeSettings } from "../../generated/settings.ts";
import type { CodeChange } from "../change/code.ts";
import { createJudge } from "../judges/create.ts";
import type { ReviewFinding } from "../judges/judge.ts";
import { claimReviewPrompt, type Excerpt } from "../judges/prompts.ts";
import { decidingSettings } from "../judges/settings.ts";
import { listBoundTests } from "./code.ts";
import type { FactContext } from "./context.ts";
import type { CheckedCriterion, ClaimReview } from "./facts.ts";

/** Asks the judge about each claim that its tests pass. An answer is kept while the criterion, tests and code stay. */
export async function reviewClaims(
  { session, change, fresh }: FactContext,
  criteria: readonly CheckedCriterion[],
  settings: JudgeSettings,
): Promise<ClaimReview[]> {
  const { evidence, redactor, signal, progress, judgeOutages: outages } = session;
  const { stateDir, commonDir } = session.project.repository;
  const executor = await session.executorFor(change.head);
  const where = { snapshot: change.head, stateDir, commonDir, scope: "done", workspace: () => executor.workspace() };
  const judge = createJudge({ ...where, outages, settings, evidence, redactor, signal, progress });
  // These lie apart from the other replies, so that `verdict clean` does not clear an objection.
  const cache = new Cache(path.join(stateDir, "claim-reviews"), true);
  const code = await change.code();
  const changed = await listChangedCode(code);

  const claims = criteria.filter(({ reach }) => reach);
  const reviews = await mapLimited(claims, judge.concurrency, async ({ decision }): Promise<ClaimReview> => {
    const { id: criterion, text, proof } = decision;
    const tests = await flatMapInTurn(listBoundTests(change, criterion), async (test) => [
      { ...(await readExcerpt(code, test.path, test.line, test.endLine)), digest: test.digest },
    ]);
    // These digests leave out comments and layout, so that an edit of those cannot buy another answer.
    const inputs = digestOf([text, [...tests, ...changed].map(({ digest }) => digest)]).slice(-16);
    const key = digestOf([inputs, decidingSettings(settings)]);
    const kept = cache.get<ClaimReview["objections"]>(sha256(key), key);
    if (kept && (!fresh || kept.length > 0)) return { criterion, inputs, objections: kept };

    progress(`Asking the judge about ${criterion}`);
    const prompt = redactor.text(claimReviewPrompt({ criterion: text, tests, code: changed, proof: proof?.summary }));
    const answer = await judge.review({ task: "claim-review", prompt });
    if (answer.status !== "answered") return { criterion, inputs, objections: [], failure: answer.reason };
    const objections = await mapInTurn(answer.value.findings, (finding) => readObjection(code, finding));
    cache.set(sha256(key), key, objections);
    return { criterion, inputs, objections };
  });
  judge.settle();
  return reviews;
}

/** The changed functions, and the changed lines outside them. */
function listChangedCode(code: CodeChange): Promise<(Excerpt & { digest: string })[]> {
  return flatMapInTurn(code.lines, async ([file, numbers]) => {
    const own = (await code.functions()).filter((each) => each.file === file);
    const outermost = own.filter((each) => !own.some(({ start, end }) => start < each.start && each.end <= end));
    const functions = await flatMapInTurn(outermost, async ({ line, endLine, digest }) => [
      { ...(await readExcerpt(code, file, line, endLine)), digest },
    ]);
    const text = (await code.after.read(file)).split("\n");
    const all = await code.after.functions(file);
    const lines = numbers
      .filter((number) => !all.some(({ line, endLine }) => line <= number && number <= endLine))
      .map((number) => ({ number, text: text[number - 1] ?? "" }))
      .filter((line) => !/^\s*(?:$|\/\/|\/?\*|#)/.test(line.text));
    const digest = digestOf(lines.map((line) => line.text.trim()));
    return lines.length > 0 ? [{ file, lines, digest }, ...functions] : functions;
  });
}

async function readExcerpt({ after }: CodeChange, file: string, first: number, last: number): Promise<Excerpt> {
  const lines = (await after.read(file)).split("\n").slice(first - 1, last);
  return { file, lines: lines.map((text, index) => ({ number: first + index, text })) };
}

async function readObjection(
  { after }: CodeChange,
  { location, summary }: ReviewFinding,
): Promise<ClaimReview["objections"][number]> {
  const [, file = "", line] = /^(?:\.\/)?(.+?):(\d+)/.exec(location) ?? [];
  const text = file && (await after.read(file));
  const exists = text !== "" && Number(line) >= 1 && Number(line) <= text.split("\n").length;
  return { at: exists ? `${file}:${line}` : undefined, why: summary };
}
