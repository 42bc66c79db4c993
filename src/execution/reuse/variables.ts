import type { Environment } from "../../base/environment.ts";

// Inherited variables differ between a terminal, a hook and the daemon, so only those that can matter count.

const STEERS_RUNNERS = new RegExp(
  `^(${[
    "CI|TZ|LANG|LC_ALL",
    "NODE_(ENV|OPTIONS|PATH)|(VITEST|VITE|JEST|MOCHA|BABEL|TS_NODE|TSX)_\\w+",
    "PYTHON(PATH|HOME|OPTIMIZE|WARNINGS|HASHSEED)|PYTEST_\\w+|DJANGO_SETTINGS_MODULE",
    "GO(FLAGS|OS|ARCH|DEBUG|EXPERIMENT|TOOLCHAIN|WORK)|CGO_ENABLED",
  ].join("|")})$`,
);
const READ_IN_CODE =
  /(?:\benv\??\.|\b(?:env|environ)(?:\[|\.get\()\s*["'`]|(?:[gG]etenv|LookupEnv)\(\s*["'`])([A-Z]\w*)/g;
const DESTRUCTURED = /\{([^{}]*)\}\s*=\s*(?:process|import\.meta)\.env\b/g;
const READ_IN_SHELL = /\$\{?([A-Za-z_]\w*)/g;
/** These say where a program was started. The runtime stands for PATH. */
const NAMES_A_PLACE = /^(PATH|Path|PWD|OLDPWD|INIT_CWD|TMPDIR|SHLVL|_)$/;

export function selectRunnerVariables(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => STEERS_RUNNERS.test(name)));
}

/** The variables that JavaScript, Python or Go source reads by name. */
export function findVariablesInCode(text: string): string[] {
  const destructured = text.includes(".env") ? [...text.matchAll(DESTRUCTURED)] : [];
  const names = [
    ...Array.from(text.matchAll(READ_IN_CODE), ([, name = ""]) => name),
    ...destructured.flatMap(([, list = ""]) => list.match(/\b[A-Z]\w*/g) ?? []),
  ];
  return names.filter((name) => !NAMES_A_PLACE.test(name));
}

export function findVariablesInCommand(command: string): string[] {
  const names = Array.from(command.matchAll(READ_IN_SHELL), ([, name = ""]) => name);
  return names.filter((name) => !NAMES_A_PLACE.test(name));
}
