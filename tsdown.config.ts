import { createRequire } from "node:module";
import { defineConfig } from "tsdown";
import { grammarFiles } from "./scripts/grammar-files.mjs";
import { licenceNotices } from "./scripts/licence-notices.mjs";

// Region comments name each module by its path, which leaves the project when node_modules is a link.
const withoutMachinePaths = {
  name: "without-machine-paths",
  generateBundle(_options, bundle) {
    for (const chunk of Object.values(bundle)) {
      if (chunk.code) chunk.code = chunk.code.replace(/(\/\/#region )\.\.\/.*?node_modules\//g, "$1node_modules/");
    }
  },
};

const libraryEntry = {
  name: "library-entry",
  generateBundle() {
    this.emitFile({ type: "asset", fileName: "index.js", source: 'export * from "./index.cjs";\n' });
  },
};

// Each file costs start-up time, so what nearly every command loads goes into a few. A group takes its imports along.
const groups = Object.entries({
  shared: /src\/(?:base\/(?:errors|text|collections)|gates\/list|cli\/(?:command|table))\.ts$/,
  repository: /src\/(?:repo\/(?:git\/repository|settings)|ledger\/paths|base\/(?:cache|digest|duration))\.ts$/,
  core: /src\/(?:api\/(?:open|status)|verify\/(?:targets|subject-state)|base\/(?:lock|markdown\/write)|ledger\/evidence)\.ts$/,
  runs: /src\/(?:verify\/(?:run|session)|api\/(?:rebuild|emit))\.ts$/,
}).map(([name, test], index, all) => ({ name, test, priority: all.length - index }));

// Libraries are bundled: loading them file by file costs several times Node's own start-up on every command.
// The bundle is CommonJS, since only a script can be loaded from V8's code cache (src/cli/code-cache.ts).
const bundle = defineConfig({
  entry: { program: "src/cli/program.ts", index: "src/index.ts" },
  format: "cjs",
  platform: "node",
  target: "node20.19",
  outExtensions: () => ({ js: ".cjs", dts: ".d.ts" }),
  checks: { legacyCjs: false },
  dts: process.env.VERDICT_SKIP_TYPES === undefined,
  deps: { onlyBundle: false },
  // Our internal types name this package. Its declarations are ambient, and would be copied whole into ours.
  inputOptions: { external: (id, importer) => id === "web-tree-sitter" && /\.d\.ts$/.test(importer ?? "") },
  alias: {
    // The default entry of this package loads its parts by a `require` that cannot be bundled.
    "jsonc-parser": "jsonc-parser/lib/esm/main.js",
    // Its ES module declares a `require` of its own, which would hide the bundle's.
    "web-tree-sitter": createRequire(import.meta.url).resolve("web-tree-sitter"),
  },
  outputOptions: { codeSplitting: { groups }, dynamicImportInCjs: false, strict: true },
  plugins: [grammarFiles(), licenceNotices(), withoutMachinePaths, libraryEntry],
});

const command = defineConfig({
  entry: { verdict: "src/cli/main.ts" },
  platform: "node",
  target: "node20.19",
  fixedExtension: false,
  dts: false,
});

export default [bundle, command];
