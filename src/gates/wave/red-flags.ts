import { unlessRefused } from "../../base/errors.ts";
import { parseMarkdown } from "../../base/markdown/document.ts";
import { oneLine, truncate } from "../../base/text.ts";
import { DOCUMENT } from "./preservation.ts";
import type { Report } from "./read/executor.ts";
import { namesIn } from "./read/outputs.ts";
import type { Context, Fault, Flag } from "./sheet.ts";

const RULES: { pattern: RegExp; says: string; backedBy: Flag["backedBy"] }[] = [
  {
    pattern: /\btests? (?:are |is |now |all )*(?:pass(?:es|ed|ing)?|green)\b/i,
    says: "question 1: tests are said to pass, with no output",
    backedBy: "run",
  },
  {
    pattern: /\b(?:everything|it all|all) (?:is |now )*(?:works|working)\b/i,
    says: "everything is said to work, with no link",
    backedBy: "run",
  },
  {
    pattern:
      /\b(?:(?:should|probably|ought to|likely|seems to) (?:now |just )?(?:works?|pass(?:es)?|be (?:fine|ok)))\b/i,
    says: "the claim is hedged",
    backedBy: "run",
  },
  {
    pattern: /\b(?:implementation|work|wave|feature) (?:is )?(?:now )?(?:complete|done|finished)/i,
    says: "completion is claimed, with no artifact",
    backedBy: "outputs",
  },
  {
    pattern:
      /\b(?:there (?:was|were|is|are)|got|saw|hit|encountered|ignor\w+|despite) (?:an?|some|a few|one|several|the|\d+) (?:\w+ )?(?:error|exception|failure)s?\b(?! (?:handl|messag|code|path|case))|\b(?:errors?|failures?) (?:occurred|remains?|(?:was|were) ignored)\b/i,
    says: "an error is admitted but not shown",
    backedBy: "executor",
  },
  {
    pattern:
      /\b(?:some|a few|several|[1-9]\d*|ignor\w+|remaining|despite)(?: the)? (?:\w+ )?warnings?\b|\bwarnings? (?:remains?|(?:was|were) ignored)\b/i,
    says: "warnings are mentioned but not addressed",
    backedBy: "executor",
  },
];
const ADDRESSED = /\b(?:fixed|resolved|addressed|removed|cleared|corrected|silenced|handled|now)\b|: \S/i;
const NOT_ADDRESSED = /\b(?:not|never|un)[ -]?(?:yet )?(?:fixed|resolved|addressed|handled)\b/i;
const FAILURE_LINE =
  /^[ \t]*not ok \d(?!.*# (?:TODO|SKIP)).*|^ ?(?:--- )?FAIL(?:ED)?\b(?!:? +0\b).*|^[#ℹ] fail [1-9].*|^[ =]{0,80}(?:Tests?:? +)?(?:\d+ passed, )?[1-9]\d* (?:failed|failing)\b.*/m;
const SOURCED = /\b(?:source|see|per|according to|verified|confirmed|checked|validated)\b|https?:/i;

/** The line of a run's output that reports a failure. */
export function failureLineIn(output: string): string | undefined {
  const line = FAILURE_LINE.exec(output)?.[0];
  return line && truncate(oneLine(line), 200);
}

export function flagsInReport({ words, shown, assumptions, status, path: location }: Report): Flag[] {
  const sentences = words.flatMap(sentencesOf);
  // Real output has counts in it. A bare "ok" is one more claim.
  const flags = /\d/.test(shown) ? [] : sentences.flatMap((sentence) => flagsIn(sentence, location));
  const failure = /^(?:PASS|COMPLETE)/.test(status) ? failureLineIn([shown, ...words].join("\n")) : undefined;
  const unsourced = [
    ...assumptions,
    ...sentences.filter((text) => /\b(?:I|we) assumed?\b|^assum(?:ed|ing)\b/i.test(text)),
  ].filter((text) => !SOURCED.test(text) && namesIn(text).length === 0);
  const others = [
    ...(failure ? [`I10: the run is summed up as a success, but shows "${failure}".`] : []),
    ...unsourced.map((text) => `Question 3: the assumption "${truncate(oneLine(text), 200)}" cites no source.`),
  ];
  return [...flags, ...others.map((summary): Flag => ({ summary, location, backedBy: "executor" }))];
}

/** Weighs the flags of the executor's receipt and of the wave's documents against what this run saw. */
export async function checkRedFlags(context: Context, hasPassingRun: boolean): Promise<void> {
  const { sheet, report } = context;
  const hasOutputs = sheet.checks.some(({ id, result }) => id === "outputs" && result === "PASS");
  const backed = { run: hasPassingRun, outputs: hasOutputs || hasPassingRun, executor: false };
  const flags = [...context.flags, ...(await flagsInDocuments(context))];
  const faults = flags.map(
    ({ summary, location, backedBy }): Fault => ({
      location,
      severity: backed[backedBy] ? "P2" : "P1",
      summary: backed[backedBy] ? `${summary} What this run saw (tier 1) stands in for it.` : summary,
      fix: "A claim should come with its evidence. Show the output or the source, deal with what it reports, or withdraw the claim.",
    }),
  );
  const subject = { id: "red-flags", description: "No claim lacks evidence (I10)", tier: 4 } as const;
  if (report || faults.length > 0)
    sheet.record(subject, `no unbacked claim in ${report?.path ?? "the outputs"}`, faults);
}

/** In a document only a new sentence that opens with the claim counts: "make sure that the tests pass" claims nothing. */
async function flagsInDocuments({ run, wave, snapshot, base }: Context): Promise<Flag[]> {
  const flags: Flag[] = [];
  for (const { path } of wave.outputs.filter((output) => DOCUMENT.test(output.path))) {
    const text = await unlessRefused(() => snapshot.read(path));
    if (text === undefined) continue;
    const before = base && (await unlessRefused(() => run.project.snapshots.commit(base).read(path)));
    const old = new Set(before ? before.split("\n") : []);
    const { prose, fences } = parseMarkdown(text, path, { allowUnclosed: true });
    for (const [index, line] of prose.entries()) {
      if (old.has(line) || fences.some((fence) => fence.line > index && fence.line < index + 6)) continue;
      const claims = sentencesOf(line).filter((each) =>
        /^(?:all (?:\d+ )?|the )?(?:tests|everything|implementation)\b/i.test(each),
      );
      flags.push(...claims.flatMap((claim) => flagsIn(claim, `${path}:${index + 1}`)));
    }
  }
  return flags;
}

function flagsIn(sentence: string, location: string): Flag[] {
  const isAddressed = ADDRESSED.test(sentence) && !NOT_ADDRESSED.test(sentence);
  return RULES.filter(
    ({ pattern, backedBy }) => pattern.test(sentence) && !(backedBy === "executor" && isAddressed),
  ).map(({ says, backedBy }) => ({ summary: `I10, ${says}: "${truncate(sentence, 200)}".`, location, backedBy }));
}

function sentencesOf(text: string): string[] {
  return text
    .split(/(?<=[.!?])\s+|\n/)
    .map(oneLine)
    .filter(Boolean);
}
