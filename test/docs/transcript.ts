import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import MarkdownIt from "markdown-it";
import { findProgram } from "../support/programs.ts";
import { CLI, PROJECT, tempFolder, tempRepo } from "../support/repo.ts";

// Plays a page of the manual as a reader would:
//   <!-- project: examples/x -->   starts a new repository with that folder as its first commit
//   <!-- run: command -->          runs a command that the page does not show
//   ```js file=src/a.js            writes that file
//   ```console                     runs each "$ " line; what it prints on stdout follows it, and a line "…" skips any lines

/** The page, with what its commands print today. */
export function replay(page) {
  const lines = page.split("\n");
  const edits = [];
  let repo;
  for (const { type, info, content, map } of new MarkdownIt({ html: true }).parse(page, {})) {
    const [, directive, argument] = (type === "html_block" && /^<!-- (project|run): (.+) -->/.exec(content)) || [];
    const file = /\bfile=(\S+)/.exec(info)?.[1];
    if (directive === "project") repo = startProject(argument);
    else if (directive === "run") runCommands(repo, `$ ${argument}`);
    else if (repo && file) repo.write({ [file]: content });
    else if (repo && info === "console") {
      const output = runCommands(repo, content);
      if (!isExcerpt(content, `${output.join("\n")}\n`)) edits.unshift({ map, output });
    }
  }
  for (const { map, output } of edits) lines.splice(map[0] + 1, map[1] - map[0] - 2, ...output);
  return lines.join("\n");
}

/** Without what differs from run to run: commits, times and the ids of receipts. */
export function steady(text) {
  return text
    .replace(/\d{8}T\d+Z-[0-9a-z]{12}|Run [0-9a-z]{12}, finished \S+/g, "RUN")
    .replace(/(\bat|\bcommit|--since) [0-9a-f]{7,10}\b/g, "$1 COMMIT");
}

function isExcerpt(shown, printed) {
  const parts = steady(shown).split(/^…\n/m);
  const pattern = parts.map((part) => part.replace(/[^\w\s]/g, "\\$&")).join("(?:.*\\n)*?");
  return parts.length > 1 && new RegExp(`^${pattern}$`).test(steady(printed));
}

function startProject(folder) {
  const repo = tempRepo();
  repo.write({ ".git/info/exclude": null });
  fs.cpSync(path.join(PROJECT, folder), repo.root, { recursive: true });
  repo.commit("Start");
  // Only these programs, so that no coding agent of the developer's shows in the output.
  const bin = tempFolder();
  fs.writeFileSync(path.join(bin, "verdict"), `#!/bin/sh\nexec node "${CLI}" "$@"\n`, { mode: 0o755 });
  for (const name of ["node", "npm", "git"]) fs.symlinkSync(findProgram(name), path.join(bin, name));
  // Under `npx vitest`, verdict would take itself for a program that npx put on PATH.
  repo.env = { PATH: `${bin}:/usr/bin:/bin`, npm_command: "", EXAMPLES: path.join(PROJECT, "examples") };
  return repo;
}

function runCommands(repo, block) {
  const output = [];
  let lastStatus = 0;
  for (const line of block.split("\n").filter((each) => each.startsWith("$ "))) {
    const options = { cwd: repo.root, env: { ...process.env, ...repo.env }, encoding: "utf8", input: "" };
    const { stdout, stderr, status } = spawnSync("sh", ["-c", `(exit ${lastStatus}); ${line.slice(2)}`], options);
    if (status === 2 || status > 3) throw new Error(`${line}\n${stderr}`);
    output.push(line, ...(stdout ? stdout.trimEnd().split("\n") : []));
    lastStatus = status;
  }
  return output;
}
