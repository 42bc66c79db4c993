#!/usr/bin/env node
import { fileURLToPath } from "node:url";
import { version } from "../../package.json";
import { requireCompiled } from "./code-cache.ts";

// Scripts and hooks ask for the version often, so it does not load the program.
const argv = process.argv.slice(2);
if (argv.length === 1 && (argv[0] === "--version" || argv[0] === "-v")) process.stdout.write(`${version}\n`);
else {
  const program = requireCompiled(fileURLToPath(new URL("program.cjs", import.meta.url)));
  process.exitCode = await (program as typeof import("./program.ts")).runProgram(argv, version);
}
