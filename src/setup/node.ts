import { isRecord } from "../base/collections.ts";
import { messageOf, Refusal } from "../base/errors.ts";
import type { Folder, Stack } from "./stack.ts";

const NPM = { name: "npm", install: "npm ci", exec: "npx --no-install", add: "npm install -D" };
const YARN = { name: "yarn", install: "yarn install --frozen-lockfile", exec: "yarn", add: "yarn add -D" };
const BUN = { name: "bun", install: "bun install --frozen-lockfile", exec: "bun run", add: "bun add -d" };
const BY_LOCKFILE = {
  "pnpm-lock.yaml": { name: "pnpm", install: "pnpm install --frozen-lockfile", exec: "pnpm exec", add: "pnpm add -D" },
  "yarn.lock": YARN,
  "bun.lock": BUN,
  "bun.lockb": BUN,
  "package-lock.json": NPM,
  "npm-shrinkwrap.json": NPM,
};
const TEST_FILE = /(?:(?:^|\/)(?:tests?|__tests__)\/.*|[._-](?:test|spec))\.[cm]?[jt]sx?$/;
const MOST_FILES_READ = 20;
/** Options that would keep a runner waiting, or send its report elsewhere. */
const OWN_OPTIONS =
  / (?:--(?:reporters?|outputFile\S*?|test-reporter(?:-destination)?)[= ]\S+|--watch\S*|--ui|--run)(?= |$)/g;

export async function nodeStack(folder: Folder): Promise<Stack | undefined> {
  const { scripts, dependencies, devDependencies, workspaces, packageManager } = manifestOf(folder);
  const packages = [dependencies, devDependencies].filter(isRecord).flatMap(Object.keys);
  const locked = Object.entries(BY_LOCKFILE).flatMap(([file, known]) => (folder.files.includes(file) ? known : []));
  const manager = locked.find(({ name }) => String(packageManager).startsWith(name)) ?? locked[0] ?? NPM;
  const script = isRecord(scripts) && typeof scripts.test === "string" ? scripts.test.trim() : "";
  const runner = runnerOf(folder, script, packages);
  if (!runner && !folder.exists("package.json")) return undefined;

  const needsInstall = packages.length > 0 || workspaces !== undefined || folder.exists("pnpm-workspace.yaml");
  const isBerry = manager === YARN && folder.exists(".yarnrc.yml");
  const install = locked.length === 0 ? undefined : isBerry ? "yarn install --immutable" : manager.install;
  const { needs = [], ...checkout } =
    needsInstall || folder.exists("node_modules") ? await checkoutOf(folder, install) : {};
  if (runner === "jest" && !packages.includes("jest-junit"))
    needs.push(`Jest writes no JUnit report by itself. Run: ${manager.add} jest-junit`);
  return {
    ...checkout,
    needs,
    manager: folder.exists("package.json") ? manager.name : undefined,
    suite: runner && suiteOf(runner, script, manager.exec),
  };
}

function manifestOf(folder: Folder): Record<string, unknown> {
  try {
    const manifest: unknown = JSON.parse(folder.read("package.json") || "{}");
    return isRecord(manifest) ? manifest : {};
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal("BAD_JSON", `package.json is not valid JSON (${messageOf(error)}). Correct it and try again.`);
  }
}

type Runner = "vitest" | "jest" | "node --test";

/** The test script decides; then what is installed; then what the tests import. */
function runnerOf(folder: Folder, script: string, packages: readonly string[]): Runner | undefined {
  if (/\bvitest\b/.test(script)) return "vitest";
  if (/\bjest\b/.test(script)) return "jest";
  if (/\b(?:node|tsx)\b.* --test(?: |$)/.test(script)) return "node --test";
  const installed = (["vitest", "jest"] as const).find((name) => packages.includes(name));
  if (installed) return installed;
  const tests = folder.files.filter((file) => TEST_FILE.test(file)).slice(0, MOST_FILES_READ);
  return tests.some((file) => /["']node:test["']/.test(folder.read(file))) ? "node --test" : undefined;
}

async function checkoutOf(folder: Folder, install: string | undefined): Promise<Stack> {
  const isInstalled = folder.exists("node_modules");
  const setup = install ?? "npm install --no-package-lock";
  // Git lists a link as a file. It would be part of every snapshot, and an install would write through it.
  if (folder.files.includes("node_modules"))
    return { needs: ["Add node_modules to .gitignore, then set checkout.setup or checkout.copy in verdict.yaml."] };
  if (isInstalled && !(await folder.isIgnored("node_modules")))
    return { setup, needs: ["Add node_modules to .gitignore, or it is verified as source."] };
  return isInstalled && !install ? { copy: "node_modules" } : { setup };
}

/** The runner with a JUnit reporter. A test script that is one plain call of it keeps its arguments. */
function suiteOf(name: Runner, script: string, exec: string): Stack["suite"] {
  const plain = /[&|;<>`$]/.test(script) ? "" : script.replace(OWN_OPTIONS, "");
  const junit = "junit.xml";
  if (name === "node --test") {
    const call = /^(?:\w+=\S* )*(?:node|tsx) /.test(plain)
      ? plain.replace(/(?<=^| )tsx(?= .*--test)(?<!(?:--import|--loader|-r) tsx)/, `${exec} tsx`)
      : name;
    const run = call.replace(/ --test(?= |$)/, ` --test --test-reporter=junit --test-reporter-destination=${junit}`);
    return { name, run, junit };
  }
  const [, variables = "", rest = ""] =
    /^((?:\w+=\S* )*)(?:vitest(?: (?:run|watch|dev))?|jest)( .*|$)/.exec(plain) ?? [];
  if (name === "vitest")
    return { name, run: `${variables}${exec} vitest run${rest} --reporter=junit --outputFile=${junit}`, junit };
  const run = `${variables}${exec} jest${rest} --ci --reporters=default --reporters=jest-junit`;
  return { name, run, junit, env: { JEST_JUNIT_ADD_FILE_ATTRIBUTE: "true" } };
}
