import fs from "node:fs";
import path from "node:path";
import type { Environment } from "../../base/environment.ts";
import { shellQuote } from "../../base/text.ts";
import type { SuiteCheckout } from "../runner.ts";

/**
 * Puts scripts in front of real programs, so that a command reaches them through any Makefile or script of its own.
 * Each is the body of a shell script, in which PATH no longer holds the shims.
 */
export function shimEnvironment({ scratch, env }: SuiteCheckout, scripts: Record<string, string>): Environment {
  const folder = path.join(scratch, "shims");
  const leavePath = [
    `shims=${shellQuote(folder)}; rest=:$PATH:`,
    `while case $rest in *:"$shims":*) true ;; *) false ;; esac; do rest=\${rest%%:"$shims":*}:\${rest#*:"$shims":}; done`,
    `rest=\${rest#:}; PATH=\${rest%:}`,
  ];
  fs.mkdirSync(folder, { recursive: true });
  for (const [program, body] of Object.entries(scripts)) {
    writeScript(path.join(folder, program), [...leavePath, body].join("\n"));
  }
  return { PATH: `${folder}:${env.PATH ?? ""}` };
}

export function writeScript(file: string, body: string): string {
  fs.writeFileSync(file, `#!/bin/sh\neval "$VERDICT_DYLD"\n${body}\n`, { mode: 0o755 });
  return file;
}

/** A line of shell that hands the script's arguments to a JavaScript file, under the Node that runs verdict. */
export function execNode(file: string, ...words: string[]): string {
  return `exec ${[process.execPath, file, ...words].map(shellQuote).join(" ")} "$@"`;
}
