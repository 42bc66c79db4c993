import { unique } from "../../../base/collections.ts";
import { Refusal } from "../../../base/errors.ts";
import { didYouMean, escapeRegExp } from "../../../base/text.ts";
import type { WaveMode } from "../../../generated/wave.ts";
import { fieldValue } from "./fields.ts";
import { isNameOf, splitList } from "./outputs.ts";
import type { Wave } from "./plan.ts";

// The keys of a wave whose syntax is ours. A mistake in one is refused before anything runs.

export interface DeclaredHash {
  path: string;
  sha256: string;
}

const BUDGET_METRICS = ["load_ms", "bytes", "requests", "dom_nodes"] as const;

export function hashesOf(wave: Wave): DeclaredHash[] {
  const files = wave.outputs.map(({ path }) => path);
  return entriesOf(wave, "artifact hash").map((entry) => {
    const text = entry.replaceAll("`", "");
    const [hash = "", sha256] = /(?:sha-?256[:=] ?)?\b([0-9a-f]{64})\b/i.exec(text) ?? [];
    const name = text.replace(hash, "").replace(/^[\s:=]+|[\s:=]+$/g, "");
    const matching = files.includes(name) ? [name] : files.filter((file) => name === "" || isNameOf(name, file));
    if (sha256 && matching[0] && matching.length === 1) return { path: matching[0], sha256: sha256.toLowerCase() };
    const hint = 'Write it as "<one output\'s path> sha256:<64 hex digits>".';
    throw new Refusal("BAD_HASH", `${wave.location}: the artifact_hash "${entry}" cannot be read. ${hint}`);
  });
}

export function thresholdsOf(wave: Wave): Threshold[] {
  const entries = entriesOf(wave, "threshold");
  if (!wave.command) {
    throw new Refusal(
      "NO_METRIC",
      `${wave.location}: a Measurement wave needs a verification_command that prints the metric. Add one.`,
    );
  }
  const metric = fieldValue(wave.fields, "metric") ?? "";
  return (entries.length > 0 ? entries : [""])
    .map((entry) => parseThreshold(entry, wave.location))
    .map((threshold) => ({ ...threshold, metric: threshold.metric || metric }));
}

export function budgetsOf(wave: Wave): Threshold[] {
  return entriesOf(wave, "budget").map((entry) => {
    const budget = parseThreshold(entry, wave.location);
    if (BUDGET_METRICS.some((name) => name === budget.metric) && !budget.unit) return budget;
    const hint = `Limit one of ${BUDGET_METRICS.join(", ")}, with no unit.`;
    throw new Refusal("BAD_THRESHOLD", `${wave.location}: the budget "${entry}" cannot be measured. ${hint}`);
  });
}

export function isIrreversible({ fields }: Wave): boolean {
  return !/^(?:false|no)\b/i.test(fieldValue(fields, "irreversible") ?? "no");
}

/** Whether the plan says that the project's suite stays red until a later wave. */
export function suiteMayFail({ fields }: Wave): boolean {
  return /^may fail\b/i.test(fieldValue(fields, "suite") ?? "");
}

/** The entries of a key, on its line or as bullets below it. */
function entriesOf({ fields }: Wave, key: string): string[] {
  const own = fields.filter((field) => field.key.replace(/(?<=hash)es$|s$/, "") === key);
  return own.flatMap(({ text, bullets }) => [...splitList(text), ...bullets]);
}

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

/** A wave's modes. The first is the one that its receipt names. */
export type Modes = [WaveMode, ...WaveMode[]];

const MODES: WaveMode[] = ["Test", "Observation", "Measurement", "Audit", "Review", "Demonstration", "Attestation"];
const NEEDS_READER: WaveMode[] = ["Audit", "Review", "Attestation"];
const JOINED = /(?:[+&/,;]|->|→|\b(?:and|then|plus|by))\s*$/i;
const NEGATED = /\b(?:no|not|without)\s+(?:\w+\s+)?$/i;

/** Every declared mode. Without one, a wave is tested if it has a command, and otherwise left to a person. */
export function modesOf(wave: Wave): Modes {
  const written = fieldValue(wave.fields, "verification mode", "mode");
  const fallback = wave.command ? "Test" : "Attestation";
  const declared = written === undefined ? [fallback] : readModes(written, wave.location);
  const needsPerson = /\b(?:hitl|human|manual)\b/i.test(fieldValue(wave.fields, "execution mode") ?? "");
  return unique([...declared, ...(needsPerson ? ["Attestation"] : [])]) as Modes;
}

/** Whether a passing command settles none of the criteria. */
export function needsReader(modes: Modes): boolean {
  return modes.every((mode) => NEEDS_READER.includes(mode));
}

function readModes(written: string, location: string): WaveMode[] {
  const words = [...written.matchAll(/\w[\w-]*|^\W*$/g)];
  return words.flatMap(({ 0: word, index }, position) => {
    const before = written.slice(0, index).replace(/[`*]/g, "");
    const mode = MODES.find((name) => name.toLowerCase() === word.toLowerCase());
    const mustBeMode = position === 0 || /^[^(]*\+\s*$/.test(before);
    if (!mode && mustBeMode) {
      const hint = `${didYouMean(word, MODES)} The modes are ${MODES.join(", ")}.`;
      throw new Refusal("UNKNOWN_MODE", `${location}: "${written}" is no verification mode.${hint}`);
    }
    // In a remark such as "Audit (review each file)", the word is plain English.
    const isMeant = mustBeMode || word === mode || mode === "Attestation" || JOINED.test(before);
    return mode && isMeant && !NEGATED.test(before) ? [mode] : [];
  });
}
