import path from "node:path";

export type Language = "script" | "go" | "python" | "rust" | "java" | "other";

const EXTENSIONS: Record<Language, string> = {
  script: "js jsx mjs cjs ts tsx mts cts",
  go: "go",
  python: "py",
  rust: "rs",
  java: "java kt",
  other: "rb php cs ex exs swift c cc cpp sh bats dart scala lua sql erl clj",
};
const LANGUAGES = new Map(
  Object.entries(EXTENSIONS).flatMap(([language, all]) =>
    all.split(" ").map((one) => [`.${one}`, language as Language]),
  ),
);
const TEST_NAME = /(^|[/._-])(tests?|spec|cy|e2e)\.\w+$|(^|\/)test[_-][^/]*$|(Tests?|IT|Spec)\.\w+$|\.bats$/;
const TEST_FOLDER = /(^|\/)(tests?|__tests__|spec|e2e)\//;
const TEST_SUPPORT =
  /(^|\/)(tests?|__tests__|e2e|testdata|fixtures|step_definitions|__(fixtures|mocks|snapshots)__)\/|(^|\/)conftest\.py$/;
const SUPPORT_NAME = /\.(snap|golden)$|\.fixtures?\.|(^|\/)test[_-]?(utils?|helpers?)[./]/i;
const NOT_OURS = /(^|\/)(node_modules|vendor|testdata|fixtures|__fixtures__)\//;

export function languageOf(file: string): Language | undefined {
  return LANGUAGES.get(path.extname(file));
}

/** Whether runners take a file for test source. In Rust any file may hold tests. */
export function isTestPath(file: string): boolean {
  const language = languageOf(file);
  if (!language || NOT_OURS.test(file)) return false;
  if (language === "go") return file.endsWith("_test.go");
  return language === "rust" || TEST_NAME.test(file) || TEST_FOLDER.test(file);
}

/** Whether a file is there only for the tests: a test file, or a helper, mock or fixture in a folder of tests. */
export function isTestOnly(file: string): boolean {
  if (TEST_SUPPORT.test(file) || SUPPORT_NAME.test(file)) return true;
  return languageOf(file) === "rust" ? hasTestName(file) : isTestPath(file);
}

export function hasTestName(file: string): boolean {
  return TEST_NAME.test(file);
}
