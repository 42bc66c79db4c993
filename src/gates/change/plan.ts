import path from "node:path";
import { type ListItem, type MarkdownDocument, parseMarkdown } from "../../base/markdown/document.ts";
import { codeSpans, fieldsOf, flattenItems, within } from "../../base/markdown/query.ts";
import { printable } from "../../base/text.ts";
import { type Claims, claimsOfTask } from "./files-block.ts";

export interface Task extends Claims {
  /** As in "Task 3". */
  name: string;
  line: number;
  steps: number;
  /** Why the task is not ticked. */
  open?: string;
}

export interface Plan {
  path: string;
  /** What its `**Spec:**` line names. */
  spec: string | undefined;
  tasks: Task[];
  /** The line of an open step that belongs to no task. */
  strayStep: number | undefined;
  notes: string[];
}

const TASK = /^[*_✓✔✅\s]*task\s*(\d[\w.]*?)\.?(?![\w.])/iu;

export function parsePlan(text: string, file: string): Plan {
  const document = parseMarkdown(printable(text), file);
  // A box with another mark, such as `[~]`, is a step that is not done.
  const boxes = flattenItems(document.items).filter(
    ({ checked, text }) => checked !== undefined || /^\[.\]\s/u.test(text),
  );
  const headings = document.headings.filter(({ title }) => TASK.test(title));
  const tasks = headings.map((heading): Task => {
    const steps = within(heading, boxes);
    return {
      name: `Task ${TASK.exec(heading.title)?.[1]}`,
      line: heading.line,
      steps: steps.length,
      open: whyOpen(heading.title, steps),
      ...claimsOfTask(document, heading),
    };
  });
  const inTasks = new Set(headings.flatMap((heading) => within(heading, boxes)));
  const loose = boxes.filter((box) => !box.checked && !inTasks.has(box));
  // An open step outside every task most likely stands below a mistyped task heading.
  const strayStep = loose.find(({ text }) => /^[*_]*step\b/i.test(text))?.line;
  const notes = loose.map(({ line }) => `The open box at ${file}:${line} belongs to no task, so it was not counted.`);
  return { path: file, spec: specNamedIn(document), tasks, strayStep, notes };
}

/** Enough to match a plan with its spec, whatever is wrong further down. */
export function specOfPlan(text: string, file: string): string | undefined {
  return specNamedIn(parseMarkdown(text, file, { allowUnclosed: true }));
}

function whyOpen(title: string, steps: readonly ListItem[]): string | undefined {
  if (steps.length === 0) return /[✓✔✅]/u.test(title) ? undefined : "it has no step to tick";
  const open = steps.filter(({ checked }) => !checked);
  return open[0] && `${open.length} of ${steps.length} steps open, the first at line ${open[0].line}`;
}

function specNamedIn(document: MarkdownDocument): string | undefined {
  const value = fieldsOf(document).find(({ key }) => key === "spec")?.value ?? "";
  const named =
    /\]\(([^()]+\.md)\)/.exec(value)?.[1] ??
    codeSpans(value).find(({ code }) => code.endsWith(".md"))?.code ??
    /^.+?\.md\b/.exec(value)?.[0];
  if (named === undefined) return undefined;
  const from = named.startsWith("../") ? path.posix.dirname(document.path) : ".";
  return path.posix.join(from, named.replaceAll("\\", "/"));
}
