import { unique } from "../../../base/collections.ts";
import { Refusal } from "../../../base/errors.ts";
import { type Heading, type MarkdownDocument, parseMarkdown, type Span } from "../../../base/markdown/document.ts";
import { bodyOf, codeSpans, plainTitle, within } from "../../../base/markdown/query.ts";
import { printable } from "../../../base/text.ts";
import { commandLikeness, runsAsWritten } from "../../../execution/checks/shell.ts";
import { type Block, blocksOf, fieldValue, headerOf, timeOf } from "./fields.ts";
import { type Output, readOutputs, splitList } from "./outputs.ts";

export interface Plan {
  session?: string;
  card?: string;
  lockedAt?: number;
  waves: Wave[];
}

export interface Wave {
  number: number;
  name: string;
  /** `file:line` of its heading. */
  location: string;
  /** Its whole entry, as written. */
  text: string;
  outputs: Output[];
  /** Outputs that are no files. */
  others: string[];
  /** The numbers of the card's criteria that it cites. */
  cites: number[];
  /** The waves whose results it needs. */
  needs: number[];
  command?: string;
  /** Set for a command that was found in prose, with the word that it should print, if any. */
  fromProse?: { prints?: string };
  /** What should hold after it, in words. */
  checkpoints: string[];
  fields: Block[];
}

const WAVE_HEADING = /^wave\s*#?(\d{1,6})(?![\w]|\.\d)\s*[:.—–-]*\s*(.*)$/i;
const CITATION =
  /\b(?:AC[- ]?|criteri(?:on|a) +(?:AC[- ]?)?)(\d{1,4}(?: ?(?:[-–,&+/]|\.\.|to|through|,? ?and) ?(?:AC[- ]?)?\d{1,4}(?!\d))*)/gi;
const NOT_CITED =
  /^[^.;,()]{0,20}?\b(?:unaffected|not affected|not covered|deferred|excluded|is left)|^ ?\((?:unaffected|deferred|not )/i;
const EXPECTS_SUCCESS =
  /^[\s→>,:-]*(?:(?:expects?|prints) `?(PASS|OK)`?|returns (?:a )?match(?:es)?|exits (?:with )?(?:0|zero)|passes|succeeds)?\.?$/i;

export function parsePlan(text: string, file: string): Plan {
  const document = parseMarkdown(printable(text), file);
  const header = headerOf(document);
  const titled = document.headings.filter(({ title }) => WAVE_HEADING.test(plainTitle(title)));
  // "Wave 1 checkpoint" below a wave, or "Wave 1 fails" in a rollback section, opens no wave.
  const headings = titled.filter(
    (heading) =>
      !document.headings.some(
        (outer) =>
          within(outer, [heading]).length > 0 &&
          (titled.includes(outer) || (outer.level > 1 && /^rollback/.test(plainTitle(outer.title)))),
      ),
  );
  const waves = headings.map((heading) => readWave(document, heading));
  const twice = waves.find((wave, index) => waves.findIndex(({ number }) => number === wave.number) < index);
  if (twice) throw new Refusal("DUPLICATE_WAVE", `${twice.location}: wave ${twice.number} appears twice. Renumber it.`);
  return {
    session: fieldValue(header, "session id"),
    card: fieldValue(header, "task card"),
    lockedAt: timeOf(fieldValue(header, "locked at", "generated at", "created")),
    waves: waves.toSorted((a, b) => a.number - b.number),
  };
}

function readWave(document: MarkdownDocument, heading: Heading): Wave {
  const [, digits, name = ""] = WAVE_HEADING.exec(heading.title.replace(/\*\*/g, "").replace(/^\d+[.)] /, "")) ?? [];
  const number = Number(digits ?? /\d+/.exec(plainTitle(heading.title))?.[0]);
  const fields = blocksOf(document, heading);
  const named = (pattern: RegExp): Block[] => fields.filter(({ key }) => pattern.test(key));
  const sections = (pattern: RegExp): Heading[] =>
    within(heading, document.headings).filter(({ title }) => pattern.test(plainTitle(title)));
  const bullets = (span: Span): string[] => within(span, document.items).map((item) => item.text);

  const isOutputs = /^(?:outputs?|files?)$/;
  const lists = [
    ...named(isOutputs).map((field) => splitList(field.text)),
    ...[...named(isOutputs), ...sections(isOutputs)].flatMap((span) =>
      [...bullets(span), ...tableEntries(document, span)].map((entry) =>
        /^`[^`]+`, ?`/.test(entry) ? splitList(entry) : [entry],
      ),
    ),
  ].map(readOutputs);
  const needed = named(/^(?:inputs|depends on)$/).flatMap(({ text }) => [
    ...text.matchAll(/(?<!\b(?:for|by|until|before) )\bwave (\d+)/gi),
  ]);
  const citing = document.prose.slice(heading.line - 1, heading.end).filter((line) => !/rollback.to/i.test(line));
  return {
    number,
    name,
    fields,
    location: `${document.path}:${heading.line}`,
    text: bodyOf(document, heading),
    outputs: lists.flatMap(({ outputs }) => outputs),
    others: lists.flatMap(({ others }) => others),
    cites: unique([...citing.flatMap(citationsIn), ...named(/criteria covered$/).flatMap(bareNumbers)]),
    needs: unique(needed.map((match) => Number(match[1]))).filter((other) => other !== number),
    checkpoints: [
      ...named(/^(?:checkpoint|verification)$/).map(({ text }) => text),
      ...sections(/^verification/).flatMap(bullets),
    ].filter(Boolean),
    ...commandOf(document, named(/^verification command$/)[0], named(/^verification$/)[0]),
  };
}

function tableEntries(document: MarkdownDocument, span: Span): string[] {
  return within(span, document.tables).flatMap(({ header, rows }) => {
    const column = Math.max(
      0,
      header.findIndex((cell) => /^(?:path|file|output)/.test(plainTitle(cell))),
    );
    return rows.map(({ cells }) => `${cells[column]} (${cells.filter((_, index) => index !== column).join(", ")})`);
  });
}

function commandOf(document: MarkdownDocument, field?: Block, prose?: Block): Pick<Wave, "command" | "fromProse"> {
  if (field) {
    const [span] = codeSpans(field.text);
    const fence = field.value === "" ? within(field, document.fences)[0]?.content.trim() : undefined;
    return { command: fence ?? (span?.start === 0 ? spansAsCommand(field.text) : fieldValue([field], field.key)) };
  }
  const span = codeSpans(prose?.text ?? "")[0];
  if (!prose || !span || commandLikeness(span.code) !== "certain" || !runsAsWritten(span.code)) return {};
  // Any other words round it may turn its meaning about, as "returns nothing" does.
  const expectation = EXPECTS_SUCCESS.exec(prose.text.slice(span.end));
  if (!expectation || !/^(?:run:? ?)?$/i.test(prose.text.slice(0, span.start))) return {};
  return { command: span.code, fromProse: { prints: expectation[1] } };
}

/** Several commands joined by "and" must all pass. A command may also hold backticks of its own. */
function spansAsCommand(text: string): string | undefined {
  const spans = codeSpans(text);
  const gaps = spans.slice(1).map(({ start }, index) => text.slice(spans[index]?.end, start));
  if (spans.length > 1 && gaps.every((gap) => /^[\s,;]*(?:and|then|&&)?\s*$/.test(gap) && gap !== "")) {
    return spans.map(({ code }) => `(${code})`).join(" && ");
  }
  return spans.length > 1 && text.endsWith("`") ? text.slice(1, -1) : spans[0]?.code;
}

function citationsIn(line: string): number[] {
  return [...line.matchAll(CITATION)]
    .filter((match) => !NOT_CITED.test(line.slice(match.index + match[0].length)))
    .flatMap((match) => numbersIn(match[1] ?? ""));
}

function bareNumbers({ text }: Block): number[] {
  return /^[\d\s,[\]–-]+$/.test(text) ? numbersIn(text) : [];
}

function numbersIn(list: string): number[] {
  const ranges = list.replace(/AC[- ]?/gi, "").matchAll(/(\d{1,4})(?: ?(?:[-–]|\.\.|to|through) ?(\d{1,4}))?/g);
  return [...ranges].flatMap(([, from, to = from]) =>
    Array.from({ length: Math.max(1, Number(to) - Number(from) + 1) }, (_, offset) => Number(from) + offset),
  );
}
