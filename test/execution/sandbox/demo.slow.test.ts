import { execFileSync } from "node:child_process";
import path from "node:path";
import { expect, it } from "vitest";
import { PROJECT, tempFolder } from "../../support/repo.ts";
import { withoutNamespaces } from "./support.ts";

it.skipIf(process.platform !== "linux")("npm start runs to its end with no sandbox, and proves nothing", () => {
  const env = { ...process.env, ...withoutNamespaces(), TMPDIR: tempFolder() };
  const output = execFileSync(process.execPath, [path.join(PROJECT, "examples/demo.mjs")], {
    env,
    encoding: "utf8",
    stdio: "pipe",
  });
  expect(output).toMatch(/Strengthen the test.*Fix the code.*No sandbox works here.*byte for byte/s);
  expect(output).not.toContain("Proven:");
});
