import path from "node:path";
import { Refusal } from "../../../base/errors.ts";
import { isInside } from "../../../base/files.ts";
import type { Repository } from "../../../repo/git/repository.ts";
import type { Launcher } from "./launcher.ts";
import { markedBlock, type Part, withoutBlock } from "./part.ts";

const SHEBANG = "#!/bin/sh\n";

/** Our lines go first, since a hook may end in `exec` or `exit`. They hand git's input on to the rest. */
export async function prePushPart(repository: Repository, { shell }: Launcher): Promise<Part> {
  const file = path.relative(repository.root, path.join(await findHooksFolder(repository), "pre-push"));
  const lines = [
    "verdict_refs=$(cat)",
    `printf '%s\\n' "$verdict_refs" | ${shell} hook push || exit 1`,
    '[ -z "$verdict_refs" ] || exec <<VERDICT_REFS',
    "$verdict_refs",
    "VERDICT_REFS",
  ];
  return {
    file,
    isExecutable: true,
    add(text, newline) {
      if (/verdict\S* hook push/.test(text)) return text;
      const script = text === "" ? SHEBANG : text;
      const [shebang = ""] = /^#!.*\r?\n?/.exec(script) ?? [];
      if (shebang === "" || /\b(?:ba|da|z|k)?sh\b/.test(shebang)) {
        return shebang.replace(/[^\n]$/, `$&${newline}`) + markedBlock(lines, newline) + script.slice(shebang.length);
      }
      const hint = 'Have it pass its standard input to "verdict hook push", and fail when that fails.';
      throw new Refusal("BAD_HOST_SETTINGS", `${file} is not a shell script. ${hint}`);
    },
    remove(text) {
      const rest = withoutBlock(text);
      return rest !== text && rest === SHEBANG ? "" : rest;
    },
  };
}

async function findHooksFolder({ git, root, commonDir }: Repository): Promise<string> {
  const folder = await git.text(["rev-parse", "--path-format=absolute", "--git-path", "hooks"]);
  // husky writes its own folder anew on each install, and runs the files one level up.
  if (folder.endsWith("/.husky/_")) return path.dirname(folder);
  if (isInside(root, folder) || isInside(commonDir, folder)) return folder;
  const hint = 'Add "verdict hook push" to the pre-push hook there yourself.';
  throw new Refusal("OUTSIDE_REPOSITORY", `core.hooksPath is ${folder}, which other repositories may share. ${hint}`);
}
