import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll } from "vitest";

// Each test file gets a scratch folder, and neither reads nor writes the developer's own settings and caches.
const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "verdict-test-")));
const gitConfig = path.join(scratch, "gitconfig");
fs.writeFileSync(
  gitConfig,
  '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n[protocol "file"]\nallow = always\n',
);
Object.assign(process.env, {
  VERDICT_TEST_SCRATCH: scratch,
  GIT_CONFIG_GLOBAL: gitConfig,
  GIT_CONFIG_NOSYSTEM: "1",
  // The tests must pass on a machine with no sandbox, and their projects are harmless. Tests of the sandbox unset this.
  VERDICT_SANDBOX: "off",
  XDG_CACHE_HOME: path.join(scratch, "cache"),
  XDG_CONFIG_HOME: path.join(scratch, "config"),
});
// Go's build cache outlives a test file: with an empty one, each would compile the standard library again.
process.env.GOCACHE ??= path.join(os.tmpdir(), "verdict-test-go-build");
// Node reads this bundle at every start, which doubles the cost of each command under test.
delete process.env.NODE_EXTRA_CA_CERTS;
for (const name of Object.keys(process.env)) {
  if (/^(ANTHROPIC|CLAUDE|OPENAI|CODEX|OPENCODE|GIT_AUTHOR|GIT_COMMITTER|FORCE_COLOR)/.test(name))
    delete process.env[name];
}

afterAll(() => fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));
