import { withoutEmphasis } from "./forms/item.ts";

// What a heading or a bold lead-in says of the lines below it. Shape decides wherever it can. A title that none of
// these patterns knows drops nothing in silence: the list below it is reported as not read.

const ENGLISH_ACCEPTANCE = /^acceptance (?:criteri(?:a|on)|scenarios?|tests?)$/i;
const SUCCESS = /^(?:(?:success|exit|completion) criteri(?:a|on)|done when)$/i;

// European languages share these roots. Both must be there, since "selection criteria" are no requirements.
const CRITERIA_ROOT = /[ck]r[iy]t[eèé]r|критер|s[cz][eé]nar|cen[aá]rio|сценари/i;
const ACCEPTANCE_ROOT = /ac+ept|aceit|accett|ak[zc]ept|abnahme|kabul|penerimaan|при[её]м|прий[мн]/i;
const SUCCESS_ROOT = /[eé]xito|sucesso|succ[eè]s|réussite|erfolg|успе[хш]|успіх/i;
const ASIAN_ACCEPTANCE =
  /^(?:受け?入れ?|[验驗]收|接受|수락|인수|수용|승인) ?(?:基準|条件|條件|标准|標準|シナリオ|场景|場景|情境|기준|조건|시나리오)$/;
const ASIAN_SUCCESS = /^(?:成功|完了|성공|완료) ?(?:基準|条件|标准|標準|기준|조건)$/;
const ENGLISH_WORD = /\b(?:acceptance|success|for|the|and)\b/i;
const MOST_WORDS = 4;

/** A translated spec translates the series too: `RF-001` under "Requisitos". */
export const REQUIREMENTS =
  /\b(?:requirements?|success criteria|outcomes|requisit[oi]s?|requerimientos?|exigences?)\b|anforderung|требовани|需求|要件|요구/i;
export const OUT_OF_SCOPE =
  /\b(?:(?:out[ -]of|not in)[ -]scope|non-?goals?|f(?:uera|ora) d[eo]l? (?:alcance|escopo)|hors périmètre)\b|スコープ外|[範范][囲围圍]之?外|범위 외/i;
/** Sections that mention requirements and define none. */
export const REFERENCES = /\b(?:assumptions?|dependencies|entities|traceability|coverage|mapping)\b/i;
/** Sections of the usual templates whose lists are plainly no criteria, and so are not worth a warning. */
export const BACKGROUND =
  /\b(?:overview|introduction|purpose|summary|context|background|why|glossary|clarifications?|edge cases|questions|notes?|references|risks|change ?log|file list|agent record|table of contents|glos+[aá]rio)\b|术语|用語|용어/i;

/** What agents add to a BMAD story as they work. It repeats and reviews the criteria, and defines none. */
export const STORY_RECORD =
  /^\W*(?:tasks ?\/ ?subtasks|dev notes|dev agent record|qa results|senior developer review)\b/i;

/** "Acceptance Criteria", as the whole of a title, in the languages that we can tell. */
export function isAcceptanceTitle(title: string): boolean {
  const words = bareTitle(title);
  return ENGLISH_ACCEPTANCE.test(words) || ASIAN_ACCEPTANCE.test(words) || isTranslated(words, ACCEPTANCE_ROOT);
}

/** "Success Criteria", "Exit criteria" or "Done when", as the whole of a title. */
export function isSuccessTitle(title: string): boolean {
  const words = bareTitle(title);
  return SUCCESS.test(words) || ASIAN_SUCCESS.test(words) || isTranslated(words, SUCCESS_ROOT);
}

export function isCriteriaTitle(title: string): boolean {
  return isAcceptanceTitle(title) || isSuccessTitle(title);
}

function isTranslated(words: string, root: RegExp): boolean {
  if (!CRITERIA_ROOT.test(words) || !root.test(words)) return false;
  return words.split(" ").length <= MOST_WORDS && !ENGLISH_WORD.test(words);
}

/** Without emphasis, a number, an emoji, a remark in brackets or a colon. */
function bareTitle(title: string): string {
  if (title.length > 120) return "";
  return withoutEmphasis(title)
    .replace(/[(（].*[)）]/, "")
    .replace(/^\P{L}+|[\s:：]+$/gu, "")
    .replace(/\s+/g, " ");
}
