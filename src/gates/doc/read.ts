import { listSome } from "../../base/text.ts";
import type { DocDetails } from "../../generated/doc.ts";
import { parseMarkdown } from "../../markdown/document.ts";
import { flattenItems } from "../../markdown/query.ts";
import { readAcceptance, storiesOf } from "./forms/acceptance.ts";
import { readGherkin } from "./forms/gherkin.ts";
import { type Item, Reading } from "./forms/item.ts";
import { withoutLabel } from "./forms/label.ts";
import { readLabelled } from "./forms/labelled.ts";
import { boxesIn, hasBox, readList } from "./forms/lists.ts";
import { onlyRemoves, readScenarios, requirementsOf } from "./forms/scenarios.ts";

export type Form = DocDetails["forms"][number];

export interface Spec {
  forms: Form[];
  items: Item[];
  /** What looks like a criterion but is not read as one. */
  notes: string[];
  /** A change's delta that leaves nothing to verify. */
  onlyRemoves: boolean;
}

/** The criteria of a document, in its order. One that mixes forms gives those of each. */
export function readSpec(file: string, text: string): Spec {
  const underlinedHeadings =
    !/^#{1,6}\s/m.test(text) || /^[ \t]*acceptance criteria:?[ \t]*\n(?:-{3}|={3})/im.test(text);
  const reading = new Reading(parseMarkdown(text, file, { underlinedHeadings }));
  const { items } = reading.document;
  const forms = new Set<Form>();
  const read = (form: Form, reader: (reading: Reading) => void): void => {
    const before = reading.items.length;
    reader(reading);
    if (reading.items.length > before) forms.add(form);
  };
  const isSpecKit = storiesOf(reading).length > 0;

  read(requirementsOf(reading).length > 0 ? "openspec" : isSpecKit ? "spec-kit" : "scenarios", readScenarios);
  read("spec-kit", readLabelled);
  const hasScenarios = isSpecKit || (forms.has("spec-kit") && /acceptance scenarios/i.test(text));
  read(hasScenarios ? "spec-kit" : "acceptance-criteria", readAcceptance);
  // A checklist that cites requirement numbers is still a checklist.
  const boxes = flattenItems(items).filter(hasBox);
  const boxLines = new Set(boxes.map(({ line }) => line));
  const isChecklist = !forms.has("acceptance-criteria") && reading.items.every(({ line }) => boxLines.has(line));
  if (isChecklist) read("checklist", () => readList(reading, boxesIn(items)));
  read("gherkin", readGherkin);
  for (const box of boxes) if (reading.isFree(box)) reading.note(box, "a checkbox outside the criteria");

  const isStruck = ({ text: words }: Item): boolean => /^~~[^~]+~~$/.test(withoutLabel(words));
  for (const item of reading.items.filter(isStruck)) reading.note(item, "struck out");
  return {
    forms: [...forms],
    items: reading.items.filter((item) => !isStruck(item)).sort((a, b) => a.line - b.line),
    notes: [...reading.passedOver].map(
      ([reason, lines]) => `Not read as a criterion (${reason}): ${file}:${listSome(lines.map(String), 8)}`,
    ),
    onlyRemoves: reading.items.length === 0 && onlyRemoves(reading),
  };
}
