import fs from "node:fs";
import path from "node:path";
import { BUN_REQUEST_VARIABLE, BUN_TEST_FILE, type BunRequest, type ExpectedFailure } from "../request.ts";

interface Builder {
  onLoad(options: { filter: RegExp }, load: (file: { path: string }) => { contents: string; loader: string }): void;
}

type Declare = (...args: unknown[]) => unknown;

declare const Bun: { main: string; plugin(plugin: { name: string; setup(builder: Builder): void }): void };

const requestFile = process.env[BUN_REQUEST_VARIABLE];

// Every bun in the project's command loads this file, also one that only runs a script.
if (requestFile && BUN_TEST_FILE.test(Bun.main)) {
  const { report, expectedFailures, only, options }: BunRequest = JSON.parse(fs.readFileSync(requestFile, "utf8"));
  // A bun that a test starts must not report into this run.
  process.env.BUN_OPTIONS = options;
  // The command may run `bun test` more than once, and each would write over the last one's report.
  if (fs.existsSync(report)) fs.renameSync(report, path.join(path.dirname(report), `${process.pid}.xml`));
  if (only) leaveOutOthers(only);
  noteExpectedFailures(expectedFailures);
}

/** bun reports `test.failing` as passed, and a helper hides it from the test's source. */
function noteExpectedFailures(log: string): void {
  const { appendFileSync } = fs;
  const watch = (declare: Declare): Declare =>
    new Proxy(declare, {
      get(target, key) {
        const member = Reflect.get(target, key);
        if (typeof member !== "function" || key in Function.prototype) return member;
        // `each(table)` and its like need their owner, and give another function that declares.
        return /^(?:each|for|if|\w+If)$/.test(String(key))
          ? (...args: unknown[]) => watch(member.apply(target, args))
          : watch(member);
      },
      apply(target, _owner, args) {
        const noted: ExpectedFailure = { file: Bun.main, name: String(args[0]) };
        appendFileSync(log, `${JSON.stringify(noted)}\n`);
        return target(...args);
      },
    });
  const { test } = require("bun:test");
  const { failingIf } = test;
  for (const name of ["failing", "fails"].filter((each) => each in test)) {
    Object.defineProperty(test, name, { value: watch(test[name]) });
  }
  Object.defineProperty(test, "failingIf", {
    value: (condition: unknown) => (condition ? test.failing : failingIf.call(test, condition)),
  });
}

/** File names as arguments would add to the command's own. So the other test files are loaded as empty ones. */
function leaveOutOthers(only: readonly string[]): void {
  const requested = only.map((file) => file.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|");
  const filter = new RegExp(`^(?!(${requested})$).*${BUN_TEST_FILE.source}`);
  Bun.plugin({
    name: "verdict",
    setup(builder) {
      builder.onLoad({ filter }, ({ path: file }) => ({
        // A requested file may import another test file.
        contents: file === Bun.main ? "" : fs.readFileSync(file, "utf8"),
        loader: /\.[cm]?ts$/.test(file) ? "ts" : "tsx",
      }));
    },
  });
}
