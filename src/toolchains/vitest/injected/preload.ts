import fs from "node:fs";
import path from "node:path";
import { passPreloadOn, stopPreload } from "../../injection/preload.ts";
import { tracer } from "../../tracing/probe.ts";

const script = process.argv[1] ?? "";
const program = fs.existsSync(script) ? fs.realpathSync(script) : "";

tracer?.joinCommand();
if (/\/vitest\/(vitest\.mjs|dist\/cli\.js)$/.test(program)) {
  stopPreload();
  tracer?.becomeRunner((command) => /\/tinypool\/|\/vitest\/dist\/workers\//.test(command));
  const separator = process.argv.indexOf("--");
  const reporter = `--reporter=${path.join(__dirname, "reporter.cjs")}`;
  process.argv.splice(separator < 0 ? process.argv.length : separator, 0, reporter);
} else {
  passPreloadOn();
}
