import { defineConfig } from "tsdown";

// Libraries are bundled: loading them file by file costs several times Node's own start-up on every command.
export default defineConfig({
  entry: { verdict: "src/cli/main.ts", index: "src/index.ts" },
  platform: "node",
  target: "node20.19",
  fixedExtension: false,
  dts: process.env.VERDICT_SKIP_TYPES === undefined,
  deps: { onlyBundle: false },
  logLevel: "warn",
});
