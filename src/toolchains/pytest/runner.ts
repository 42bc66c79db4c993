import fs from "node:fs";
import path from "node:path";
import type { Environment } from "../../base/environment.ts";
import { findProgram } from "../../base/programs.ts";
import { injectedFile } from "../injection/files.ts";
import { appendArguments } from "../injection/rerun.ts";
import { runWithReporter } from "../injection/run.ts";
import { shimEnvironment } from "../injection/shims.ts";
import { NESTING, type TestResult } from "../result.ts";
import type { SuiteCheckout, SuiteResult, TestRunner } from "../runner.ts";
import { runTraced } from "./trace.ts";

const LAUNCHERS = ["pytest", "python", "python3", "uv", "poetry", "pdm", "pipenv", "coverage"];
const STARTS_PYTEST = /(^|[\s/])py\.?test(\s[^&]*)?$/;

export const pytest: TestRunner = {
  capabilities: { select: true, trace: true, sharesProcess: true },

  async run(checkout, request) {
    const command = keepPythonPath(checkout.suite.run);
    const env = pluginEnvironment(checkout);
    const run = (traceEnv: Environment): Promise<SuiteResult> =>
      runWithReporter(checkout, request, { runner: "pytest", command, env: { ...env, ...traceEnv } });
    const result = await (request.trace ? runTraced(checkout, request, run) : run({}));
    return { ...result, tests: resolveListed(result.tests) };
  },

  rerun({ suite }, { file, title }) {
    if (!STARTS_PYTEST.test(suite.run)) return suite.run;
    // A node id would be added to the folders that the command names, while -k narrows them.
    const words = [path.basename(file), ...title.replace(/\[.*/s, "").split(NESTING)];
    return appendArguments(suite.run, ["-k", words.filter((word) => /^[\w.-]+$/.test(word)).join(" and ")]);
  },
};

function pluginEnvironment(checkout: SuiteCheckout): Environment {
  // A copy, since Python writes compiled files beside the modules that it loads.
  const folder = path.join(checkout.scratch, "plugin");
  fs.cpSync(injectedFile("pytest"), folder, { recursive: true });
  const { PYTHONPATH, PYTEST_PLUGINS, PATH = "" } = checkout.env;
  // Makefiles often replace PYTHONPATH, and pytest refuses to start when it cannot import a plugin.
  const restorePath = `case :$PYTHONPATH: in *:"$VERDICT_PLUGIN":*) ;; *) export PYTHONPATH="$VERDICT_PLUGIN\${PYTHONPATH:+:$PYTHONPATH}" ;; esac`;
  const launchers = LAUNCHERS.filter((program) => findProgram(program, PATH));
  const shims = launchers.map((program) => [program, `${restorePath}\nexec ${program} "$@"`]);
  return {
    ...shimEnvironment(checkout, Object.fromEntries(shims)),
    VERDICT_PLUGIN: folder,
    PYTHONPATH: PYTHONPATH ? `${folder}:${PYTHONPATH}` : folder,
    PYTEST_PLUGINS: PYTEST_PLUGINS ? `${PYTEST_PLUGINS},verdict_pytest` : "verdict_pytest",
  };
}

/** No shim stands before a program that is named by its path, as in `PYTHONPATH=src .venv/bin/pytest`. */
function keepPythonPath(command: string): string {
  return command.replace(/\bPYTHONPATH=/g, "PYTHONPATH=$VERDICT_PLUGIN:");
}

/** The plugin lists every test that it collects. A command may start pytest twice, each time for a part of them. */
function resolveListed(tests: readonly TestResult[]): TestResult[] {
  const isListing = ({ status, reason }: TestResult): boolean => status === "not-run" && reason === undefined;
  const started = new Set(tests.filter((test) => !isListing(test)).map(({ id }) => id));
  return tests.flatMap((test) => {
    if (!isListing(test)) return [test];
    return started.has(test.id) ? [] : [{ ...test, reason: "was deselected, or pytest stopped before it" }];
  });
}
