import fs from "node:fs";
import path from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { Repository } from "../../../src/repo/git/repository.ts";
import { tempFolder } from "../../support/repo.ts";

// Stands in for git 2.30, whose rev-parse echoes an option that it does not know.
const OLD_GIT = `#!/bin/sh
case "$*" in
  *--version) echo "git version 2.30.2" ;;
  *) printf '%s\\n' --path-format=absolute "$PWD" .git .git ;;
esac
`;

it("names the git that it needs", async () => {
  const folder = tempFolder();
  fs.writeFileSync(path.join(folder, "git"), OLD_GIT, { mode: 0o755 });
  vi.stubEnv("PATH", folder);
  onTestFinished(() => vi.unstubAllEnvs());
  await expect(Repository.open(folder)).rejects.toThrow("needs git 2.31 or later, and found git version 2.30.2");
});
