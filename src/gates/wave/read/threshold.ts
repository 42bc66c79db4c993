import { Refusal } from "../../../base/errors.ts";
import { escapeRegExp } from "../../../base/text.ts";

/** Such as `p95 <= 200 ms`. The name and the unit are optional. */
export interface Threshold {
  text: string;
  metric: string;
  operator: string;
  limit: number;
  unit: string;
}

const NUMBER = String.raw`[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?`;
const THRESHOLD = new RegExp(`^([^<>=]{0,80}?) ?(<=|>=|==|=|<|>) ?(${NUMBER}) ?([a-zµ%/]*)$`, "i");
const LONE_FIGURE = new RegExp(String.raw`^(?:[^\s\d][^:=]{0,80}[:=] ?|[^\d]{0,80} )?(${NUMBER}) ?([a-zµ%/]*)$`, "i");

export function parseThreshold(written: string, location: string): Threshold {
  const text = written
    .replaceAll("`", "")
    .replace(/≤|at most/i, "<=")
    .replace(/≥|at least/i, ">=")
    .trim();
  const [, metric = "", operator, limit, unit = ""] = THRESHOLD.exec(text) ?? [];
  if (operator) return { text, metric: metric.trim(), operator, limit: Number(limit), unit };
  const cause = written ? `"${written}" is no threshold` : "a Measurement wave needs a threshold";
  throw new Refusal("BAD_THRESHOLD", `${location}: ${cause}. Write it as in "**threshold:** p95_ms <= 200".`);
}

/** Every figure that the output gives under the metric's name; else the lone figure on its last line. */
export function figuresIn(output: string, { metric, unit }: Threshold): number[] {
  const named = new RegExp(
    String.raw`(?<![\w.-])${escapeRegExp(metric)}["']?(?: ?[:=] *| +)"?(${NUMBER})(?!,?\d|\.\d) ?([a-zµ%/]*)(?![\w=:])`,
    "gi",
  );
  const last = output.trim().split("\n").at(-1)?.trim().slice(0, 400) ?? "";
  // Under a named threshold, a figure with some other label is not the metric.
  const lone = metric && !/^[-+.\d]/.test(last) ? null : LONE_FIGURE.exec(last);
  const labelled = metric ? [...output.matchAll(named)] : [];
  const found = labelled.length > 0 ? labelled : lone ? [lone] : [];
  const isComparable = found.every(([, , own]) => !own || !unit || own.toLowerCase() === unit.toLowerCase());
  return isComparable ? found.map(([, figure]) => Number(figure)) : [];
}

export function meets(figure: number, { operator, limit }: Threshold): boolean {
  if (figure === limit) return operator.includes("=");
  return operator.startsWith(figure < limit ? "<" : ">");
}
