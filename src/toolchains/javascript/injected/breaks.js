// Appended to each JavaScript or TypeScript file that a proof edits. It switches a function's break on while the
// test that it is meant for runs. It imports nothing, so that it fits a module of any kind.

function verdictState() {
  const key = Symbol.for("verdict.proof");
  const fs = globalThis.process?.getBuiltinModule?.("fs");
  if (!globalThis[key] && fs) {
    const { appendFileSync, readFileSync } = fs;
    const plan = JSON.parse(readFileSync("PROOF_FOLDER/plan.json", "utf8"));
    const log = (hit) => appendFileSync("PROOF_FOLDER/hits", `${JSON.stringify(hit)}\n`);
    globalThis[key] = { plan, log, logged: new Set(), busy: new Set(), test: process.env.VERDICT_TEST };
  }
  return globalThis[key];
}

// biome-ignore lint/correctness/noUnusedVariables: the edited functions call it
function verdictBreak(id) {
  const state = verdictState();
  if (!state) return undefined;
  const test = state.plan["*"] ? "*" : (process.env.VERDICT_TEST ?? state.test);
  const kind = state.plan[test]?.[id];
  // Only the outermost call is broken: two wrong results could cancel each other out.
  if (!kind || state.busy.has(test)) return undefined;
  // A command that dies of a break fails its test's assertions too, which would hide that it was only a crash.
  if (state.logged.size === 0)
    process.on("uncaughtExceptionMonitor", () => state.log({ test: state.current.test, id: "crash" }));
  if (!state.logged.has(`${id} ${test}`)) state.log({ test, id });
  state.logged.add(`${id} ${test}`);
  state.current = { kind, test };
  return kind !== "mark";
}

// biome-ignore lint/correctness/noUnusedVariables: the edited functions call it
function verdictRun(original, fallback) {
  const { current, busy } = verdictState();
  if (current.kind === "throw") throw new Error("verdict made this function throw");
  if (current.kind === "body") return fallback();
  const finish = (value) => {
    busy.delete(current.test);
    return value;
  };
  const returned = (value) => verdictAlter(finish(value), 0);
  const threw = () => finish(fallback());
  busy.add(current.test);
  try {
    const value = original();
    return typeof value?.then === "function" ? value.then(returned, threw) : returned(value);
  } catch {
    return threw();
  }
}

// Another value of the same type. Text is never emptied: joined into a path, it could name the root.
function verdictAlter(value, depth) {
  if (value === undefined || value === null) return "broken";
  if (typeof value === "boolean") return !value;
  if (typeof value === "number") return value === 0 ? 1 : 0;
  if (typeof value === "bigint") return BigInt(value ? 0 : 1);
  if (typeof value === "string") return value === "broken" ? "other" : "broken";
  if (typeof value !== "object" || depth > 4) return value;
  if (Array.isArray(value)) return value.length > 0 ? [] : ["broken"];
  const type = Object.prototype.toString.call(value).slice(8, -1);
  if (type === "Set") return new Set(value.size > 0 ? [] : ["broken"]);
  if (type === "Map") return new Map(value.size > 0 ? [] : [["broken", "broken"]]);
  if (type === "Date") return new Date(value.getTime() === 0 ? 1 : 0);
  if (type !== "Object") return value;
  const entries = Object.entries(value).map(([key, inner]) => [key, verdictAlter(inner, depth + 1)]);
  const altered = Object.fromEntries(entries.length > 0 ? entries : [["broken", true]]);
  return Object.setPrototypeOf(altered, Object.getPrototypeOf(value));
}
