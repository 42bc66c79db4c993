// Appended to each JavaScript or TypeScript file that a proof edits. It switches a function's break on while the
// test that it is meant for runs. It imports nothing, so that it fits a module of any kind.

function verdictState() {
  const key = Symbol.for("verdict.proof");
  const fs = globalThis.process?.getBuiltinModule?.("fs");
  if (!globalThis[key] && fs) {
    const { appendFileSync, readFileSync } = fs;
    const plan = JSON.parse(readFileSync("PROOF_FOLDER/plan.json", "utf8"));
    const logged = new Set();
    const log = (test, id, what) => {
      const line = `${JSON.stringify({ test, id, what })}\n`;
      if (!logged.has(line)) appendFileSync("PROOF_FOLDER/hits", line);
      logged.add(line);
    };
    const currentTest = () => (plan["*"] ? "*" : plan[process.env.VERDICT_TEST] ? process.env.VERDICT_TEST : "");
    // A command that dies of a break fails its test's assertions too, which would hide that it was only a crash.
    process.on("uncaughtExceptionMonitor", () => log(currentTest(), "process", "crashed"));
    process.on("exit", (code) => code && process.env.VERDICT_TEST && log(currentTest(), "process", "failed"));
    globalThis[key] = { plan, log, currentTest, busy: new Set() };
  }
  return globalThis[key];
}

function verdictSwitch(id) {
  const state = verdictState();
  const test = state?.currentTest();
  return { kind: state?.plan[test]?.[id], log: (what) => state.log(test, id, what), busy: state?.busy };
}

// biome-ignore lint/correctness/noUnusedVariables: the edited functions call it
function verdictCondition(id, index, value) {
  const { kind, log } = verdictSwitch(id);
  const isFlipped = kind === `condition ${index}`;
  if (isFlipped || kind === "watch") log(`condition ${index}`);
  return isFlipped ? !value : value;
}

// `instance` is given by a constructor, whose result is the object that it fills.
// biome-ignore lint/correctness/noUnusedVariables: the edited functions call it
function verdictRun(id, args, instance, fallback, body) {
  const { kind, log, busy } = verdictSwitch(id);
  // Only the outermost call is broken: two wrong results could cancel each other out.
  if (!kind || busy.has(id)) return body();
  log("reached");
  const response = args.map((each) => each?.raw ?? each).find((each) => each?.writeHead && each.socket);
  if (kind === "throw") throw new Error("verdict made this function throw");
  if (kind === "body") {
    // A request that gets no answer would only time out.
    response?.writeHead(202, { "content-type": "application/json" }).end("{}");
    return fallback();
  }
  if (kind === "result" && response) verdictMissResponse(response);
  const isBroken = kind === "result" || kind === "nothing";
  const returned = (value) => {
    log(value === undefined && !instance && !response ? "nothing" : "value");
    if (!isBroken || response) return value;
    if (kind === "result" && instance)
      for (const key of Object.getOwnPropertyNames(instance)) Reflect.set(instance, key, verdictMiss(instance[key], 1));
    return kind === "nothing" || instance ? undefined : verdictMiss(value, 0);
  };
  const threw = (error) => {
    log("threw");
    throw kind === "result" ? verdictOtherError() : error;
  };
  let value;
  try {
    if (isBroken) busy.add(id);
    value = body();
  } catch (error) {
    threw(error);
  } finally {
    busy.delete(id);
  }
  if (verdictTypeOf(value) !== "Promise") return returned(value);
  if (isBroken) return value.then(returned, threw);
  value.then(returned, () => log("threw"));
  return value;
}

function verdictTypeOf(value) {
  return Object.prototype.toString.call(value).slice(8, -1);
}

function verdictOtherError() {
  return new (class Other extends Error {})("verdict threw another");
}

// The status is one more, and the body has other values. Its length stays, as a header may have announced it.
function verdictMissResponse(response) {
  const { writeHead, end } = response;
  const missJson = (token, isKey) => (isKey ? token : ({ true: "null", false: "true " }[token] ?? verdictShift(token)));
  response.writeHead = (status, ...rest) => writeHead.call(response, status + 1, ...rest);
  response.end = (chunk, ...rest) => {
    if (typeof chunk !== "string" && !Buffer.isBuffer(chunk)) return end.call(response, chunk, ...rest);
    const text = Buffer.from(chunk).toString("latin1");
    const other = /^\s*[[{]/.test(text)
      ? text.replace(/"(?:\\.|[^"\\])*"(\s*:)?|\d+|true|false/g, missJson)
      : verdictShift(text);
    return end.call(response, Buffer.from(other, "latin1"), ...rest);
  };
}

function verdictShift(text) {
  const shift = (letter) => String.fromCharCode(letter.charCodeAt(0) + (/[zZ9]/.test(letter) ? -1 : 1));
  return text.replace(/\\(?:u....|.)|[a-z\d]/gi, (found) => (found.length > 1 ? found : shift(found)));
}

// A near miss: a value of the same type and shape in which every part is slightly wrong. The original is left as it
// is, since a cache may hold it. Text is never emptied: joined into a path, it could name the root.
function verdictMiss(value, depth) {
  const miss = (inner) => verdictMiss(inner, depth + 1);
  if (value === undefined || value === null) return "broken";
  if (typeof value === "boolean") return !value;
  if (typeof value === "number") return Math.abs(value) < 2 ** 53 ? value + 1 : 1;
  if (typeof value === "bigint") return value + BigInt(1);
  if (typeof value === "string") return `${verdictShift(value)}x`;
  if (typeof value === "symbol" || depth > 5) return value;
  if (typeof value === "function") return new Proxy(value, { apply: (...call) => miss(Reflect.apply(...call)) });
  // A component of React or Vue renders other text.
  if (value.$$typeof || value.__v_isVNode) return "broken";
  if (Array.isArray(value)) return [...value, value[0]].map(miss).reverse();
  const type = verdictTypeOf(value);
  if (type === "Promise") return value.then(miss);
  if (type === "Set") return new Set(verdictMiss([...value], depth)).add("broken");
  if (type === "Map") return new Map([...value].map(([key, inner]) => [key, miss(inner)])).set("broken", "broken");
  if (type === "Date") return new Date(value.getTime() + 90061001);
  if (type === "RegExp") return /broken/;
  if (type === "Uint8Array") return value.map((byte) => byte + 1);
  if (type === "Response") return new Response("{}", { status: value.status === 204 ? 200 : value.status + 1 });
  if (type.endsWith("Generator")) {
    const { next } = value;
    const step = (item) => (item.done ? item : { done: false, value: miss(item.value) });
    value.next = (sent) => (type === "Generator" ? step(next.call(value, sent)) : next.call(value, sent).then(step));
    return value;
  }
  const prototype = Object.getPrototypeOf(value);
  if (!prototype || !Object.getPrototypeOf(prototype) || Object.isFrozen(value)) {
    const entries = Object.entries(value).map(([key, inner]) => [key, miss(inner)]);
    return Object.setPrototypeOf(Object.fromEntries(entries.length > 0 ? entries : [["broken", true]]), prototype);
  }
  // A copy of an instance would lack its private fields.
  const get = (target, key) => {
    const inner = target[key];
    if (inner === undefined || key === "constructor") return inner;
    if (typeof inner !== "function") return typeof key === "symbol" ? inner : miss(inner);
    return typeof key === "symbol" ? inner.bind(target) : miss(inner.bind(target));
  };
  return new Proxy(value, { get });
}
