// Preloaded into the built command. It counts the steps that change anything, and strikes at the one it is told to.
//   FAULT_AT      the step, counted from 1, or words in its description
//   FAULT         kill | an error code, for that step and all later ones | the same with `-once`, for that step alone
//   FAULT_UNDER   count only steps on paths under this folder, and programs started there that may write
const childProcess = require("node:child_process");
const fs = require("node:fs");

const { FAULT = "kill", FAULT_AT = "0", FAULT_UNDER = "/" } = process.env;
const [code, once] = FAULT.split("-");
const { writeFileSync, writeSync } = fs;
const NEED_SPACE = ["mkdirSync", "writeFileSync", "appendFileSync", "linkSync", "copyFileSync", "symlinkSync"];
const OTHERS = ["renameSync", "rmSync", "unlinkSync", "rmdirSync", "fsyncSync", "fdatasyncSync"];
let steps = 0;
let hasStruck = false;
let isNested = false;

function isDue(what) {
  if (hasStruck) return !once;
  hasStruck = Number.isNaN(Number(FAULT_AT)) ? what.includes(FAULT_AT) : ++steps === Number(FAULT_AT);
  if (hasStruck) writeSync(2, `\nFAULT: ${what.replaceAll("\n", " ")}\n`);
  return hasStruck;
}

function strike(name, target) {
  if (code === "kill") process.kill(process.pid, "SIGKILL");
  throw Object.assign(new Error(`${code}: injected, ${name} '${target}'`), { code, syscall: name });
}

function count(name, [first, second, options]) {
  const target = /link|copy/.test(name) && name !== "unlinkSync" ? second : first;
  if (typeof target === "string" && !target.startsWith(FAULT_UNDER)) return;
  // Steps that would change nothing are left out, and so are syncs, which a kill cannot tell from the next step.
  if (name === "mkdirSync" ? fs.existsSync(target) : name === "rmSync" && !fs.existsSync(target)) return;
  if (code === "kill" && /^f(data)?sync/.test(name)) return;
  if (code === "ENOSPC" && /^(rm|unlink)/.test(name)) return;
  if (!/^(write|append)/.test(name)) return isDue(`${name} ${target}`) && strike(name, target);

  // A write is cut short: halfway through, and an append also just before its line end.
  const bytes = Buffer.from(second);
  for (const length of name === "appendFileSync" ? [0, bytes.length >> 1, bytes.length - 1] : [bytes.length >> 1]) {
    if (!isDue(`${name} ${target}, after ${length} bytes`)) continue;
    writeFileSync(target, bytes.subarray(0, Math.max(length, 0)), name === "appendFileSync" ? { flag: "a" } : options);
    strike(name, target);
  }
}

for (const name of [...NEED_SPACE, ...OTHERS]) {
  const real = fs[name];
  fs[name] = (...args) => {
    if (isNested) return real(...args);
    isNested = true;
    try {
      count(name, args);
      return real(...args);
    } finally {
      isNested = false;
    }
  };
}

// The kill comes just after a program has started, which leaves it running with no input.
const { spawn } = childProcess;
childProcess.spawn = (program, args, options) => {
  const child = spawn(program, args, options);
  const mayWrite = program !== "git" || args.some((word) => /^(read-tree|update-index|write-tree)$/.test(word));
  const isCounted = code === "kill" && mayWrite && String(options?.cwd).startsWith(FAULT_UNDER);
  if (isCounted && isDue(`started ${args.join(" ").slice(0, 400)}`)) strike();
  return child;
};
require("node:module").syncBuiltinESMExports();
