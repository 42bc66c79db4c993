const SECRET_NAME =
  /(^|_)(API|AUTH|ACCESS)?(KEY|TOKEN|SECRET|PASSWD|PASS|PASSPHRASE|CREDENTIAL|COOKIE|DSN|PAT|AUTHORIZATION)S?($|_)|PASSWORD|_(AUTH|PWD)$/i;
const NAMES_NO_SECRET = /_(FILE|PATH|DIR)$|^GIT_CONFIG_KEY|CACHE_KEY/;

/** What shells, terminals, toolchains and CI services set, and what names a branch or a commit. */
const HARMLESS_NAME = new RegExp(
  [
    "^(USER|USERNAME|LOGNAME|HOSTNAME|SHELL|TERM|COLORTERM|LANG|LANGUAGE|TZ|EDITOR|VISUAL|PAGER|LS_COLORS|PS\\d|_)$",
    "^(NODE_ENV|NODE_OPTIONS|GOFLAGS|VITEST_\\w+|GIT_(AUTHOR|COMMITTER)_\\w+)$",
    "^(LC|XDG|TERM|npm_package|npm_lifecycle|npm_command|GITHUB_(?:ACTOR|EVENT|JOB|REF|REPOSITORY|RUN|SERVER|WORKFLOW)|RUNNER_(?:OS|NAME)|CI_(?:COMMIT|PROJECT))(_|$)",
    "PATH$",
    "(^|_)(BRANCH|BRANCH_NAME|REF|SHA|COMMIT|VERSION)$",
  ].join("|"),
);
/** A plain word such as `production`, or a port, a version or an address. */
const HARMLESS_VALUE = /^(?:[A-Za-z][a-z]{0,11}|v?\d{1,9}(?:[.:]\d{1,5})*)$/;

/** Placeholders and the defaults of local services. Hiding them would hide ordinary words. */
const COMMON_WORD = /^(?:password|postgres|changeme|minioadmin|localhost|undefined|required|development|production)$/i;

/** A key that says that its value is a credential. In data and in output, a bare `key` says no such thing. */
const LABEL = "(?:pass(?:word|wd|phrase)|pwd|secret|token|credentials?|(?:api|access|secret|private)[_-]?key)";
const QUOTED = String.raw`"((?:[^"\\\n]|\\.){1,4000})"|'([^'\n]{1,4000})'`;
const LABELLED = new RegExp(
  String.raw`${LABEL}["']?[ \t]{0,40}(?:=>|[:=])[ \t]{0,40}(?:${QUOTED}|([^\s"',;(){}[\]<>]+)(?=[\s,;]|$))`,
  "gi",
);
const NAMED_AS_SECRET = new RegExp(LABEL, "i");
const ANY_VALUE = new RegExp(`(?:${QUOTED})(:)?`, "g");

/**
 * How sure we are that a value is secret, least first.
 * - `possible`: nothing says that it is not. It is taken out of free text.
 * - `private`: it was kept out of git. Pieces of it go too, as a diff shows them.
 * - `likely`: its name or its look says so. `audit` reports it.
 * - `known`: a variable's name says so. It is taken out of every field.
 */
export const SECRECY = ["possible", "private", "likely", "known"] as const;
export type Secrecy = (typeof SECRECY)[number];
export type Found = [value: string, secrecy: Secrecy];

/** The secrets in one variable: of the environment or, with `isFromFile`, of a file such as `.env`. */
export function findSecretsInVariable(name: string, value: string, isFromFile: boolean): Found[] {
  if (NAMES_NO_SECRET.test(name) || COMMON_WORD.test(value)) return [];
  const isPlain = HARMLESS_VALUE.test(value);
  if (SECRET_NAME.test(name.replace(/(?<=[a-z])(?=[A-Z])|\W/g, "_")) || (isFromFile && /(^|_)PW$/i.test(name))) {
    return [[value, isFromFile && isPlain ? "private" : "known"]];
  }
  if (isPlain || (HARMLESS_NAME.test(name) && !isFromFile)) return [];
  if (!isFromFile) return [[value, "possible"]];
  const keys = HARMLESS_NAME.test(name) ? [] : findRandomWords(value);
  return [[value, "private"], ...keys.map((key): Found => [key, "likely"])];
}

/** The values that text of any format labels as credentials. Words and names of variables are left out. */
export function findLabelledSecrets(text: string): Found[] {
  const values = [...text.matchAll(LABELLED)].map((match) => match[1] ?? match[2] ?? match[3] ?? "");
  return values
    .filter((value) => !HARMLESS_VALUE.test(value) && /[^a-z._ ]/i.test(value))
    .map((value) => [value, "likely"]);
}

/** The secrets in a file that git does not hold. With `everyValue`, that is all in it but keys and plain words. */
export function findSecretsInFile(name: string, text: string, everyValue: boolean): Found[] {
  const lines = text.split("\n").flatMap((line) => line.trim() || []);
  const found = [...findLabelledSecrets(text), ...findRandomWords(text).map((word): Found => [word, "private"])];
  const [first = ""] = lines;
  if (lines.length === 1 && !/^[[{<]/.test(first) && !COMMON_WORD.test(first)) {
    found.push([first, NAMED_AS_SECRET.test(name) && !HARMLESS_VALUE.test(first) ? "likely" : "private"]);
  }
  if (!everyValue) return found;
  const quoted = [...text.matchAll(ANY_VALUE)].flatMap((match) => (match[3] ? [] : (match[1] ?? match[2] ?? "")));
  const unquoted = lines
    .filter((line) => !/["']/.test(line))
    .map((line) => line.replace(/^(?:- )?(?:[\w. -]{1,80}(?:=|: ))?\s*/, ""));
  const words = text.split(/[\s:,;="'<>]/).filter((word) => /\d/.test(word) && /[a-z]/i.test(word));
  const credentials = [...text.matchAll(new RegExp(String.raw`${LABEL}["'>]?[ \t:=]*["']?(\w+)`, "gi"))].map(
    (match) => match[1] ?? "",
  );
  const values = [...[...quoted, ...unquoted, ...words].filter((value) => !HARMLESS_VALUE.test(value)), ...credentials];
  return [...found, ...values.filter((value) => !COMMON_WORD.test(value)).map((value): Found => [value, "private"])];
}

/** Words in which letters and digits alternate as they do in generated keys, and hardly ever in names. Commit ids and addresses aside. */
export function findRandomWords(text: string): string[] {
  const isRandom = (word: string): boolean =>
    word.length >= 12 &&
    !/^(?:[\da-f]{40}|0x[\da-f]{1,16})$/.test(word) &&
    ((word.match(/[a-z](?=\d)|\d(?=[a-z])/gi) ?? []).length >= 5 || /^(?=.*\d)(?=.*[a-z])[a-z\d]{20,}$/i.test(word)) &&
    !readsAsName(word);
  const words = (text.match(/[\w+-]{12,}/g) ?? []).filter(({ length }) => length <= 4000);
  // A key may stand behind a long name.
  return words.flatMap((word) => (isRandom(word) ? word : word.split(/[_-]/).filter(isRandom)));
}

/** Whether most of a word is made of parts that can be pronounced, as in `convertsUtf8ToBase64` or `test_sha256_v2`. */
function readsAsName(word: string): boolean {
  const parts = word.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? [];
  const spoken = parts.filter((part) => part.length >= 3 && /[aeiouy]/i.test(part) && !/[^aeiouy]{4}/i.test(part));
  if (/^[\da-f_-]+$/i.test(word)) return false;
  const segments = word.split(/[_-]/);
  if (segments.filter((segment) => spoken.includes(segment)).length >= 3) return true;
  return spoken.length >= 2 && spoken.join("").length >= 0.65 * segments.join("").length;
}
