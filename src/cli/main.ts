#!/usr/bin/env node
import { version } from "../../package.json";

// Scripts and hooks ask for the version often, so it loads nothing else.
const argv = process.argv.slice(2);
if (argv.length === 1 && (argv[0] === "--version" || argv[0] === "-v")) process.stdout.write(`${version}\n`);
else process.exitCode = await (await import("./program.ts")).runProgram(argv, version);
