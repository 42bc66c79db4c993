import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { build } from "tsdown";
import { onTestFinished } from "vitest";
import { PROJECT, tempFolder } from "./repo.ts";

/**
 * Bundles source modules, for tests that must kill or time the process that uses them. Gives a function that starts
 * a script with their exports in scope as `lib`.
 */
export async function scriptRunner(...modules) {
  const folder = tempFolder();
  const entry = path.join(folder, "lib.ts");
  fs.writeFileSync(
    entry,
    modules.map((file) => `export * from ${JSON.stringify(path.join(PROJECT, file))};`).join("\n"),
  );
  await build({ config: false, entry, outDir: `${folder}/out`, dts: false, logLevel: "silent", fixedExtension: true });
  return (code) => {
    const script = `import * as lib from ${JSON.stringify(`${folder}/out/lib.mjs`)}; ${code}`;
    const child = spawn(process.execPath, ["--input-type=module", "-e", script], {
      stdio: ["ignore", "pipe", "inherit"],
    });
    const running = { child, stdout: "", done: new Promise((resolve) => child.on("close", resolve)) };
    child.stdout.on("data", (text) => (running.stdout += text));
    onTestFinished(() => child.kill("SIGKILL"));
    return running;
  };
}
