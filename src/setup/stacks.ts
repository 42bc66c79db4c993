import fs from "node:fs";
import path from "node:path";
import { unique } from "../base/collections.ts";
import { readText } from "../base/files.ts";
import { shellQuote } from "../base/text.ts";
import type { Repository } from "../git/repository.ts";
import { nodeStack } from "./node.ts";
import { pythonStack } from "./python.ts";
import type { Folder, Stack } from "./stack.ts";

const LANGUAGES = [
  { manifests: ["package.json"], find: nodeStack },
  { manifests: ["pyproject.toml", "pytest.ini", "setup.py", "requirements.txt"], find: pythonStack },
  { manifests: ["go.mod"], find: goStack },
];
const NOT_THE_PROJECT = /(?:^|\/)(?:node_modules|vendor|examples?|samples?|fixtures?|testdata|\.?venv)\//;

/** Each language's stack: the root's, or where the root has no manifest, those of the folders right below it. */
export async function findStacks(repository: Repository): Promise<Stack[]> {
  const listed = await repository.git.records(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  const files = listed.filter((file) => !NOT_THE_PROJECT.test(file));
  const stacks: Stack[] = [];
  for (const { manifests, find } of LANGUAGES) {
    const homes = unique(
      files.filter((file) => manifests.includes(file.slice(file.indexOf("/") + 1))).map((file) => path.dirname(file)),
    );
    for (const home of homes.length === 0 || homes.includes(".") ? ["."] : homes) {
      const stack = await find(folderAt(repository, files, home));
      if (stack && (home === "." || stack.suite)) stacks.push(home === "." ? stack : seenFromRoot(stack, home));
    }
  }
  return stacks;
}

async function goStack(folder: Folder): Promise<Stack | undefined> {
  if (!folder.exists("go.mod")) return undefined;
  return { manager: "go", suite: { name: "go test", run: "go test -json ./...", format: "go-json" } };
}

function folderAt({ root, git }: Repository, files: readonly string[], home: string): Folder {
  const prefix = home === "." ? "" : `${home}/`;
  return {
    path: path.join(root, home),
    files: files.filter((file) => file.startsWith(prefix)).map((file) => file.slice(prefix.length)),
    exists: (file) => fs.existsSync(path.join(root, home, file)),
    read: (file) => readText(root, prefix + file) ?? "",
    isIgnored: async (file) => (await git.run(["check-ignore", "--quiet", "--", prefix + file])).exitCode === 0,
  };
}

function seenFromRoot({ setup, copy, suite, needs, manager }: Stack, home: string): Stack {
  const enter = `cd ${shellQuote(home)} && `;
  const junit = suite?.junit && `${home}/${suite.junit}`;
  return {
    manager,
    setup: setup && `(${enter}${setup})`,
    copy: copy && `${home}/${copy}`,
    suite: suite && { ...suite, name: `${suite.name} in ${home}`, run: enter + suite.run, junit },
    needs: needs?.map((need) => `In ${home}: ${need}`),
  };
}
