import type { Heading, Span } from "../../base/markdown/document.ts";
import { plainTitle, within } from "../../base/markdown/query.ts";
import { isGherkin } from "./gherkin.ts";
import { ACCEPTANCE, type Reading, STEP, withoutEmphasis } from "./item.ts";
import { hasBox } from "./lists.ts";

// OpenSpec's requirements and scenarios. Other documents write titled scenarios in the same way.

const REQUIREMENT = /^requirement ?[:：] ?(.*)$/i;
const SCENARIO = /^scenario(?: outline)?(?: #?\d[\w.]*)? ?(?:[:：—–]|- ) ?(.*)$/i;
const NO_LONGER_REQUIRED = /^removed requirements?\b/;
const DELTA = /^(?:added|modified|removed|renamed) requirements?\b/;

interface Scenario extends Span {
  title: string;
}

/** Whether a document is a change's delta that only removes or renames requirements. */
export function onlyRemoves({ document }: Reading): boolean {
  const deltas = document.headings.map(({ title }) => plainTitle(title)).filter((title) => DELTA.test(title));
  return deltas.length > 0 && deltas.every((title) => title.startsWith("re"));
}

export function requirementsOf({ document }: Reading): Heading[] {
  return document.headings.filter(({ title }) => REQUIREMENT.test(tidy(title)));
}

export function readScenarios(reading: Reading): void {
  for (const heading of reading.document.headings) {
    if (NO_LONGER_REQUIRED.test(plainTitle(heading.title))) reading.take(removedPart(reading, heading));
  }
  const requirements = requirementsOf(reading).filter((heading) => reading.isFree(heading));
  const scenarios = findScenarios(reading, new Set(requirements));
  for (const scenario of scenarios) {
    const requirement = requirements.findLast(({ line, end }) => line < scenario.line && scenario.line <= end);
    const body = reading.textOf({ line: scenario.line + 1, end: scenario.end });
    const premise = requirement && statementOf(reading, requirement, within(requirement, scenarios)[0]);
    reading.add({
      ...scenario,
      premise,
      text: `Scenario: ${scenario.title}\n${body}`.trim(),
      words: body || undefined,
      under: requirement ? [nameOf(requirement)] : reading.topicOf(scenario.line),
      setting: requirement && `It is one scenario of the requirement "${nameOf(requirement)}". ${premise}`.trim(),
      isScenario: true,
    });
  }
  for (const requirement of requirements) readRest(reading, requirement, within(requirement, scenarios).length > 0);
}

/** A delta heading at the wrong level must not hide the additions below it. */
function removedPart({ document }: Reading, removed: Heading): Span {
  const next = within(removed, document.headings).find(({ title }) => DELTA.test(plainTitle(title)));
  return { line: removed.line, end: next ? next.line - 1 : removed.end };
}

function findScenarios(reading: Reading, requirements: ReadonlySet<Heading>): Scenario[] {
  const { prose, headings } = reading.document;
  const headingAt = new Map(headings.map((heading) => [heading.line, heading]));
  reading.assertFew(prose.filter((text) => /^\W*scenario/i.test(text)).length, "criteria");
  const starts = prose.flatMap((text, index): Scenario[] => {
    const line = index + 1;
    if (!reading.isFree({ line })) return [];
    const [parent] = reading.headingsOver(line);
    const heading = headingAt.get(line);
    if (heading) {
      const title = scenarioTitle(reading, heading, parent !== undefined && requirements.has(parent));
      return title === undefined ? [] : [{ line, end: heading.end, title }];
    }
    // `**Scenario: x**` and `####Scenario: x` are no headings, but are meant as such.
    const isRequired = reading.headingsOver(line).some((over) => requirements.has(over));
    const mark = (isRequired ? /^(?:[-*+] +(?=\*\*)|#+|(?=\*\*|scenario))/i : /^(?:#+|(?=\*\*))/).exec(text);
    const title = mark && SCENARIO.exec(tidy(text.slice(mark[0].length)))?.[1];
    return typeof title === "string" ? [{ line, end: endOfBlock(reading, line, isRequired), title }] : [];
  });
  return starts
    .map((start, index) => ({ ...start, end: Math.min(start.end, (starts[index + 1]?.line ?? prose.length + 1) - 1) }))
    .filter((scenario) => isCriterion(reading, scenario, requirements));
}

/** Guides title their examples "Scenario" too, and a title may only introduce boxes or Gherkin. */
function isCriterion(reading: Reading, scenario: Scenario, requirements: ReadonlySet<Heading>): boolean {
  const { prose, fences, items } = reading.document;
  const over = reading.headingsOver(scenario.line);
  if (over.some((heading) => requirements.has(heading)) || /\bthen\b/i.test(scenario.title)) return true;
  if (prose.slice(scenario.line, scenario.end).some((line) => STEP.test(line))) return true;
  if (within(scenario, fences).some(isGherkin) || within(scenario, items).some(hasBox)) return false;
  if (over.some(({ title }) => ACCEPTANCE.test(title)) || /^#### +scenario:/i.test(prose[scenario.line - 1] ?? ""))
    return true;
  reading.note(scenario, "a scenario with no steps and no requirement");
  return false;
}

/** Under a requirement, any heading with steps is a scenario, whatever language names it. */
function scenarioTitle({ document }: Reading, heading: Heading, isRequired: boolean): string | undefined {
  const title = tidy(heading.title);
  const named = SCENARIO.exec(title)?.[1];
  if (named !== undefined || !isRequired || ACCEPTANCE.test(title) || REQUIREMENT.test(title)) return named;
  const hasSteps = document.prose.slice(heading.line, heading.end).some((line) => STEP.test(line));
  return hasSteps || /^\S+ ?[:：] ?\S/.test(title) ? title : undefined;
}

/** The last line before the next heading or, outside a requirement, the next bold lead-in that is no step. */
function endOfBlock({ document }: Reading, line: number, isRequired: boolean): number {
  const limit = (document.headings.find((heading) => heading.line > line)?.line ?? document.lines.length + 1) - 1;
  const isLeadIn = (text: string): boolean => text.startsWith("**") && !STEP.test(text);
  const next = isRequired ? -1 : document.prose.slice(line, limit).findIndex(isLeadIn);
  return next < 0 ? limit : line + next;
}

function statementOf(reading: Reading, requirement: Heading, first: Span | undefined): string {
  const statement = reading.textOf({ line: requirement.line + 1, end: (first?.line ?? 0) - 1 });
  const span = { line: requirement.line, end: (first?.line ?? 0) - 1 };
  if (!reading.document.prose.slice(span.line, span.end).some((line) => ACCEPTANCE.test(line))) reading.take(span);
  return statement;
}

/** A requirement with no scenario is a criterion itself, unless it has a list of its own. */
function readRest(reading: Reading, requirement: Heading, hasScenarios: boolean): void {
  const others = within(requirement, reading.document.headings).filter((heading) => reading.isFree(heading));
  if (others.some(({ title }) => ACCEPTANCE.test(title))) return;
  if (hasScenarios) {
    for (const heading of others) reading.passOver(heading, "a heading under a requirement that is no scenario");
    return;
  }
  const title = nameOf(requirement);
  const body = reading.textOf({ line: requirement.line + 1, end: requirement.end });
  const text = `Requirement: ${title}\n${body}`.trim();
  reading.add({ line: requirement.line, end: requirement.end, title, text, words: body, under: [], isScenario: true });
}

function nameOf({ title }: Heading): string {
  return REQUIREMENT.exec(tidy(title))?.[1] ?? title;
}

function tidy(title: string): string {
  return withoutEmphasis(title)
    .replace(/\s+/g, " ")
    .replace(/^\d+(?:\.\d+)*[.)]? /, "");
}
