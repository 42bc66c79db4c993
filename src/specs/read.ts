import type { Cache } from "../base/cache.ts";
import { sha256 } from "../base/digest.ts";
import { Refusal } from "../base/errors.ts";
import { flattenItems } from "../base/markdown/query.ts";
import { listSome } from "../base/text.ts";
import { BUILD } from "../generated/build.ts";
import type { DocDetails } from "../generated/doc.ts";
import { parseWithLooseBullets } from "./bullets.ts";
import {
  hasPlainItems,
  readAcceptance,
  readBugfix,
  readCaseTables,
  readSection,
  readStories,
  storiesOf,
  successSections,
} from "./forms/acceptance.ts";
import { holdsSeveral, splitScenarios } from "./forms/bundles.ts";
import { readFeatureFile } from "./forms/feature.ts";
import { readGherkin } from "./forms/gherkin.ts";
import { type Item, Reading } from "./forms/item.ts";
import { withoutLabel } from "./forms/label.ts";
import { readLabelled } from "./forms/labelled.ts";
import { noteLeftovers } from "./forms/leftovers.ts";
import { hasBox, readBoxes, readCheckedItems } from "./forms/lists.ts";
import { numberCriteria, readNumberedRequirements, readRequirementLists } from "./forms/requirements.ts";
import { onlyRemoves, readScenarios, requirementsOf } from "./forms/scenarios.ts";
import { isAcceptanceTitle, STORY_RECORD } from "./titles.ts";

export type Form = DocDetails["forms"][number];

export interface Spec {
  forms: Form[];
  items: Item[];
  /** What looks like a criterion but is not read as one. */
  notes: string[];
  /** A change's delta that leaves nothing to verify. */
  onlyRemoves: boolean;
  /** Absent for a `.feature` file. */
  reading?: Reading;
}

const MOST_BLOCKS = 20_000;
const MOST_PLACES = 20;

/** The criteria of a document, in its order. One that mixes forms gives those of each. */
export function readSpec(file: string, text: string): Spec {
  if (isFeatureFile(file)) return readFeature(file, text);
  const reading = openDocument(file, text);
  const forms = readForms(reading);
  noteLeftovers(reading);

  const isStruck = ({ text: words }: Item): boolean => /^~~[^~]+~~$/.test(withoutLabel(words));
  for (const item of reading.items.filter(isStruck)) reading.note(item, "struck out");
  const items = reading.items.filter((item) => !isStruck(item)).flatMap(splitScenarios);
  reading.assertFew(items.length, "criteria");
  const bundles = items
    .filter((item) => holdsSeveral(reading, item))
    .map(({ line }) => line)
    .sort((a, b) => a - b);
  const notes = [...reading.passedOver].map(([reason, lines]) =>
    describeUnread(file, reason, toRanges(reading, lines)),
  );
  if (bundles.length > 0)
    notes.push(`Read as one criterion, though it holds several: ${file}:${listSome(bundles.map(String), MOST_PLACES)}`);
  return {
    forms,
    items: items.map((item) => ({ ...item, nearby: reading.nearby(item.line) })).sort((a, b) => a.line - b.line),
    notes,
    onlyRemoves: reading.items.length === 0 && onlyRemoves(reading),
    reading,
  };
}

/** The same without `reading`, kept by the document's content. */
export function readSpecCached(cache: Cache | undefined, file: string, text: string): Spec {
  const content = sha256(text);
  // The digest's first hex digit picks one of 16 entries for the file. So the base's version and the branch's can both
  // be cached, and the cache does not grow with every edit.
  const [name, key] = [`specs/${sha256(file).slice(0, 24)}-${content[0]}`, `${BUILD} ${file} ${content}`];
  const stored = cache?.get<Spec>(name, key);
  if (stored) return stored;
  const { reading: _, ...spec } = readSpec(file, text);
  cache?.set(name, key, spec);
  return spec;
}

export function isFeatureFile(file: string): boolean {
  return /\.feature$/i.test(file);
}

function readFeature(file: string, text: string): Spec {
  const { items, straySteps } = readFeatureFile(file, text);
  const notes =
    straySteps.length > 0 ? [describeUnread(file, "a step outside any scenario", straySteps.map(String))] : [];
  return { forms: items.length > 0 ? ["gherkin"] : [], items, notes, onlyRemoves: false };
}

function openDocument(file: string, text: string): Reading {
  const underlinedHeadings =
    !/^#{1,6}\s/m.test(text) || /^[ \t]*acceptance criteria:?[ \t]*\n(?:-{3}|={3})/im.test(text);
  const document = parseWithLooseBullets(text, file, {
    underlinedHeadings,
    allowUnclosed: hasOnlyNotesAfterCriteria(text, file),
  });
  const blocks = document.headings.length + document.paragraphs.length + flattenItems(document.items).length;
  if (blocks > MOST_BLOCKS) {
    const message = `${file} has ${blocks} headings, paragraphs and list items; the limit is ${MOST_BLOCKS}. Split it.`;
    throw new Refusal("TOO_LARGE", message);
  }
  const reading = new Reading(document);
  const { headings } = document;
  const criteria = headings.find(({ title }) => isAcceptanceTitle(title));
  for (const heading of headings)
    if (criteria && heading.line > criteria.line && STORY_RECORD.test(heading.title)) reading.take(heading);
  return reading;
}

/** Agents nest code fences in a BMAD story's notes. One that is left open there hides no criterion. */
function hasOnlyNotesAfterCriteria(text: string, file: string): boolean {
  const [story = "", ...notes] = text.split(/^(?=## Dev Notes\s*$)/m);
  const criteria = /^#+ Acceptance Criteria\s*$/m;
  if (notes.length === 0 || !criteria.test(story) || criteria.test(notes.join(""))) return false;
  // This throws if a fence is left open above the notes.
  parseWithLooseBullets(story, file);
  return true;
}

/** Gives each form its turn, the most definite first, and says which of them found criteria. */
function readForms(reading: Reading): Form[] {
  const forms = new Set<Form>();
  const read = <T>(form: Form, reader: (reading: Reading) => T): T => {
    const before = reading.items.length;
    const result = reader(reading);
    if (reading.items.length > before) forms.add(form);
    return result;
  };
  const { items, prose } = reading.document;
  const isSpecKit = storiesOf(reading).length > 0;

  read(requirementsOf(reading).length > 0 ? "openspec" : isSpecKit ? "spec-kit" : "scenarios", readScenarios);
  const mentions = read("spec-kit", readLabelled);
  const hasScenarios = isSpecKit || (forms.has("spec-kit") && prose.some((line) => /acceptance scenarios/i.test(line)));
  const listForm = hasScenarios ? "spec-kit" : "acceptance-criteria";
  read(listForm, readAcceptance);
  read(listForm, readBugfix);
  read(listForm, readCaseTables);
  read(listForm, readCheckedItems);
  read(listForm, readStories);
  read(listForm, readNumberedRequirements);

  // Beside a workflow's own criteria, boxes track work. A checklist that numbers some items is still a checklist.
  const goals = successSections(reading);
  const boxLines = new Set(flattenItems(items).flatMap((item) => (hasBox(item) ? item.line : [])));
  const areAllBoxes = !hasScenarios && reading.items.every(({ line }) => boxLines.has(line));
  // GSD cuts a shipped milestone's roadmap down to its ticked phases, which are no criteria.
  const isRoadmap = /(?:^|\/)\.planning\/.*ROADMAP\.md$/.test(reading.document.path);
  const isChecklist =
    !isRoadmap &&
    [...forms].every((form) => form === "scenarios" || (form === "spec-kit" && areAllBoxes)) &&
    !goals.some((section) => hasPlainItems(reading, section));
  if (isChecklist) read("checklist", () => readBoxes(reading, items));
  for (const section of goals) read(listForm, () => readSection(reading, section));
  numberCriteria(reading);
  read(listForm, readRequirementLists);
  read("gherkin", readGherkin);
  for (const mention of mentions)
    if (reading.isFree(mention)) reading.passOver(mention, "a number that is defined elsewhere");
  return [...forms];
}

/** "12-30" for lines with no criterion and no heading between them. */
function toRanges({ items, document }: Reading, lines: readonly number[]): string[] {
  const breaks = new Set([...items, ...document.headings].map(({ line }) => line));
  const noted = new Set(lines);
  const ranges: number[][] = [];
  let open: number[] | undefined;
  for (let line = 1; line <= document.lines.length; line++) {
    if (breaks.has(line)) open = undefined;
    if (!noted.has(line)) continue;
    if (open) open[1] = line;
    else {
      open = [line];
      ranges.push(open);
    }
  }
  return ranges.map((range) => range.join("-"));
}

function describeUnread(file: string, reason: string, places: readonly string[]): string {
  return `Not read as a criterion (${reason}): ${file}:${listSome(places, MOST_PLACES)}`;
}
