import { bun } from "./bun/toolchain.ts";
import { cargo } from "./cargo/toolchain.ts";
import { cucumber } from "./cucumber/toolchain.ts";
import { go, goTest } from "./go/toolchain.ts";
import { java } from "./java/toolchain.ts";
import { javascript } from "./javascript/toolchain.ts";
import { jest } from "./jest/toolchain.ts";
import { mocha } from "./mocha/toolchain.ts";
import { node } from "./node/toolchain.ts";
import { other } from "./other/toolchain.ts";
import { playwright } from "./playwright/toolchain.ts";
import { pytest } from "./pytest/toolchain.ts";
import { python } from "./python/toolchain.ts";
import { rust } from "./rust/toolchain.ts";
import type { LanguageToolchain, RunnerName, RunnerToolchain } from "./toolchain.ts";
import { vitest } from "./vitest/toolchain.ts";

/** Where a project installs several and starts none in a script, `init` takes the first. */
export const RUNNERS: Record<RunnerName, RunnerToolchain> = {
  vitest,
  jest,
  node,
  mocha,
  playwright,
  bun,
  cucumber,
  pytest,
  go: goTest,
  cargo,
};

export const RUNNER_NAMES = Object.keys(RUNNERS) as RunnerName[];

export const LANGUAGES: readonly LanguageToolchain[] = [javascript, python, go, rust, java, other];
