import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { passPreloadOn, stopPreload } from "../../injection/preload.ts";
import { tracer } from "../../tracing/probe.ts";

const script = process.argv[1] ?? "";
const program = fs.existsSync(script) ? fs.realpathSync(script) : "";

tracer?.joinCommand();
// Under an npm alias the folder has another name, such as vitest-2.
if (/\/vitest[^/]*\/(vitest\.mjs|dist\/cli\.js)$/.test(program)) {
  stopPreload();
  tracer?.becomeRunner((command) => /\/tinypool\/|\/vitest\/dist\/workers\//.test(command));
  const separator = process.argv.indexOf("--");
  // vitest hands a file outside node_modules to Vite, and Vite 6 refuses one from outside the project. A data URL is
  // left to Node.
  const source = `export { default } from ${JSON.stringify(pathToFileURL(path.join(__dirname, "reporter.cjs")))};`;
  const reporter = `--reporter=data:text/javascript;base64,${Buffer.from(source).toString("base64")}`;
  // vitest 1 and 2 start to watch every file before a reporter can stop them.
  const options = process.argv.includes("--run") ? [reporter] : ["--run", reporter];
  process.argv.splice(separator < 0 ? process.argv.length : separator, 0, ...options);
} else {
  passPreloadOn();
}
