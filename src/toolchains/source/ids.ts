import { remember } from "../../base/collections.ts";

const WORD = String.raw`[\p{L}\p{N}_]+(?:[.-]+[\p{L}\p{N}_]+)*`;
const LOCAL = new RegExp(`#(${WORD}(?::${WORD})?)`, "gu");
const ENDS_IN_SUBJECT = /[\p{L}\p{N}_./-]$/u;
const DIRECTIVE = /^[\s/#*%;!-]*specscore:(?:(verifies|references):?\s+|(?=feature\/|\/\/))(.*)/i;
const PLAIN = /^[\s/#*%;!"'-]*verifies:(.*)/i;
const KIRO = /\bValidates[*:\s]{1,8}Requirements?\b[*:]*(.*)/i;
/** `spec.md#ac-1`, `FR-001` or `1.1`. A bare number is prose, as in "verifies: 3 items are added". */
const LOOSE_ID = /.#.|^[a-z]+(?:[-_][a-z]+)*[-_.]?\d+(?:[.-]\d+)*[a-z]?$|^\d+(?:\.\d+)+$/i;
const ID_IN_SOURCE = new RegExp(String.raw`(?<![\p{L}\p{N}_./-])[\p{L}\p{N}_./-]+${LOCAL.source}`, "gu");

/** Things by the criterion ids that their texts hold. Only a whole id counts. */
export class IdIndex<T> {
  readonly #byLocal = new Map<string, { before: string; item: T }[]>();

  add(text: string, item: T): void {
    if (!text.includes("#")) return;
    for (const { 1: local = "", index } of text.matchAll(LOCAL)) {
      remember(this.#byLocal, local.replace(/^ac:/i, "ac:"), () => []).push({ before: text.slice(0, index), item });
    }
  }

  get(id: string): T[] {
    const mark = id.lastIndexOf("#");
    const subject = id.slice(0, mark);
    const found = (this.#byLocal.get(id.slice(mark + 1)) ?? []).filter(
      ({ before }) =>
        before.endsWith(subject) && !ENDS_IN_SUBJECT.test(before.slice(-subject.length - 2, -subject.length)),
    );
    return [...new Set(found.map(({ item }) => item))];
  }
}

/** Whatever in a text has the shape of a criterion id. */
export function idsIn(text: string): string[] {
  return text.includes("#") ? (text.match(ID_IN_SOURCE) ?? []) : [];
}

/** The ids that a line of comment binds. `references` also appears above code that is no test, so it is not `explicit`. */
export function readDirective(comment: string): { ids: string[]; explicit: boolean } | undefined {
  const [, verb = "", targets] = DIRECTIVE.exec(comment) ?? [];
  return targets === undefined ? undefined : { ids: readTargets(targets), explicit: /verifies/i.test(verb) };
}

/** The ids in a list of targets. Prose may follow them. */
export function readTargets(text: string): string[] {
  const words = text.trim().split(/[\s,;]+/);
  const prose = words.findIndex((word) => !word.includes("#") && word !== "and");
  return words.slice(0, prose < 0 ? undefined : prose).flatMap((word) => {
    const [local] = word.matchAll(LOCAL);
    if (!local) return [];
    const target = word
      .slice(0, local.index)
      .replace(/^[`"'<]|\?.*/g, "")
      .replace(/^(?:https:\/\/specscore\.org|(?:specscore:)?\/)\/[^/]+\/[^/]+\/[^/]+\//, "");
    const isDocument = /\.md$/i.test(target) && !/^spec\/features\/.*\/README\.md$/.test(target);
    const subject = isDocument
      ? target
      : target.replace(/^(?:specscore:)?(?:feature|spec\/features)\/|\/README\.md$/g, "");
    return [`${subject}${local[0].replace(/^#ac:/i, "#ac:")}`];
  });
}

/** The ids after `verifies:` or Kiro's `Validates: Requirements`, as written. Prose may follow them. */
export function readLooseIds(comment: string): string[] {
  const kiro = KIRO.exec(comment)?.[1];
  const list = kiro ?? PLAIN.exec(comment)?.[1] ?? "";
  const words = list
    .split(/[\s,;]+/)
    .map((word) => word.replace(/^[`*"'([]+|[`*"')\]/.:]{1,20}$/g, ""))
    .filter((word) => !/^(?:and|&|requirements?|)$/i.test(word));
  const shape = kiro === undefined ? LOOSE_ID : /\d/;
  const prose = words.findIndex((word) => !shape.test(word));
  return words.slice(0, prose < 0 ? undefined : prose);
}
