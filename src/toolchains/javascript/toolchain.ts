import { jsonKey, pieces } from "../file-parts.ts";
import { listUsableScripts } from "../package-scripts.ts";
import { type LanguageToolchain, USUAL_TEST_FILES } from "../toolchain.ts";

export const javascript: LanguageToolchain = {
  name: "script",
  extensions: {
    ".js": "javascript",
    ".jsx": "javascript",
    ".mjs": "javascript",
    ".cjs": "javascript",
    ".ts": "typescript",
    ".mts": "typescript",
    ".cts": "typescript",
    ".tsx": "tsx",
  },
  testFiles: USUAL_TEST_FILES,
  packageFiles: ["package.json"],
  manifests: [
    "pnpm-workspace.yaml",
    ".pnpmfile.cjs",
    "turbo.json*",
    "nx.json",
    "project.json",
    "deno.json",
    "deno.jsonc",
    "bunfig.toml",
    ".npmrc",
    ".yarnrc",
    ".yarnrc.yml",
    ".nvmrc",
    ".node-version",
  ],
  lockfiles: ["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"],
  installFolders: ["node_modules"],
  dependencyFolders: [".yarn", ".pnp.*", ".husky/_"],
  caches: [".nx", ...[".cache", ".tmp", ".vite", ".vite-temp", ".vitest"].map((name) => `node_modules/${name}`)],
  runtimes: ["node"],
  configuration: [
    { names: ["setupTests.*"] },
    { names: [".npmrc"], part: pieces(/\n/, /^\s*(?:script-shell|node-options|ignore-scripts)/) },
    { names: ["package.json"], part: jsonKey("ava") },
  ],
  variables: ["NODE_ENV", "NODE_OPTIONS", "NODE_PATH", "BABEL_*", "TS_NODE_*", "TSX_*"],
  loadReader: async () => (await import("./find-tests.ts")).findScriptTests,
  proof: {
    load: async () => (await import("./proof.ts")).script,
    testKey: ({ id }) => id,
  },
  findStacks: async (packages) => (await import("./stacks.ts")).findNodeStacks(packages),
  findTestCommand: async (read) =>
    listUsableScripts(await read("package.json")).includes("test") ? "npm test" : undefined,
};

/** A component file can hold tests too. */
export const SCRIPT_EXTENSIONS: readonly string[] = [...Object.keys(javascript.extensions), ".vue", ".svelte"];

/** The names under which a runner looks for its settings and set-up, such as `jest.e2e.config.js`. */
export function configurationNames(runner: string): string[] {
  return ["", ".*", "-*"].flatMap((variant) =>
    ["config", "workspace", "setup"].map((kind) => `${runner}${variant}.${kind}.*`),
  );
}
