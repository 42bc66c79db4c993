// Making the repositories that are measured.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { run, scratch } from "./tools.mjs";

export const sha256 = (text) => createHash("sha256").update(text).digest("hex");
const made = new Map();

/** Data is made once, however many rows use it. */
export function once(name, make) {
  const root = path.join(scratch, name);
  if (!made.has(name) && !fs.existsSync(`${root}.ready`)) {
    fs.rmSync(root, { recursive: true, force: true });
    fs.mkdirSync(root, { recursive: true });
    make(root);
    fs.writeFileSync(`${root}.ready`, "");
  }
  made.set(name, root);
  return root;
}

export function write(root, files) {
  for (const [file, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
    fs.writeFileSync(path.join(root, file), typeof content === "string" ? content : JSON.stringify(content));
  }
}

export const remove = (root, file) => fs.rmSync(path.join(root, file), { recursive: true, force: true });

export function commit(root, message, files = {}) {
  write(root, files);
  run(root, ["git", "add", "-A"]);
  run(root, ["git", "commit", "-q", "--allow-empty", "-m", message]);
}
