import path from "node:path";
import { isInDependencyFolder } from "../known.ts";
import { LANGUAGES } from "../list.ts";
import { hasTestName, type Language, type LanguageToolchain } from "../toolchain.ts";

export { hasTestName, type Language };

const BY_EXTENSION = new Map(LANGUAGES.flatMap((each) => Object.keys(each.extensions).map((one) => [one, each])));
const TEST_SUPPORT =
  /(^|\/)(tests?|__tests__|e2e|testdata|fixtures|step_definitions|__(fixtures|mocks|snapshots)__)\/|(^|\/)conftest\.py$/;
const SUPPORT_NAME = /\.(snap|golden)$|\.fixtures?\.|(^|\/)test[_-]?(utils?|helpers?)[./]/i;
const TEST_DATA = /(^|\/)(testdata|fixtures|__fixtures__)\//;

export function toolchainOf(file: string): LanguageToolchain | undefined {
  return BY_EXTENSION.get(path.extname(file));
}

export function languageOf(file: string): Language | undefined {
  return toolchainOf(file)?.name;
}

/** Undefined where a proof cannot edit the file. */
export function proofLanguage(file: string): LanguageToolchain["proof"] {
  return toolchainOf(file)?.proof;
}

/** Whether runners take a file for test source. In Rust any file may hold tests. */
export function isTestPath(file: string): boolean {
  return toolchainOf(file)?.testFiles.test(file) === true && !TEST_DATA.test(file) && !isInDependencyFolder(file);
}

/** Whether a file is there only for the tests: a test file, or a helper, mock or fixture in a folder of tests. */
export function isTestOnly(file: string): boolean {
  if (TEST_SUPPORT.test(file) || SUPPORT_NAME.test(file)) return true;
  return languageOf(file) === "rust" ? hasTestName(file) : isTestPath(file);
}
