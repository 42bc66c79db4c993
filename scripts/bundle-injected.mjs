// Builds the files that are loaded into users' test runners: src/toolchains/<folder>/injected/* into dist/injected/<folder>/.
import fs from "node:fs";
import path from "node:path";
import { globSync } from "tinyglobby";
import { build } from "tsdown";

const OUTPUT = "dist/injected";
const FORMATS = { ".ts": "cjs", ".mts": "esm" };

export async function bundleInjected() {
  const files = globSync("src/toolchains/*/injected/*");
  const outputName = (file) => file.replace(/^src\/toolchains\/(.*)\/injected\//, "$1/");
  for (const [extension, format] of Object.entries(FORMATS)) {
    const sources = files.filter((file) => path.extname(file) === extension);
    if (sources.length === 0) continue;
    await build({
      config: false,
      entry: Object.fromEntries(sources.map((file) => [outputName(file).slice(0, -extension.length), file])),
      format,
      outDir: OUTPUT,
      platform: "node",
      target: "node20.19",
      fixedExtension: true,
      clean: false,
      dts: false,
      // A runner's own modules come from the user's project.
      deps: { onlyBundle: false, neverBundle: ["vitest", /^bun:/] },
      // Region comments would name each module by its path.
      inputOptions: { experimental: { attachDebugInfo: "none" } },
      logLevel: "error",
    });
  }
  for (const file of files.filter((each) => !FORMATS[path.extname(each)])) {
    fs.cpSync(file, path.join(OUTPUT, outputName(file)));
  }
}
