import crypto from "node:crypto";
import dgram from "node:dgram";
import dns from "node:dns";
import Module from "node:module";
import net from "node:net";
import vm from "node:vm";
import { ALL_VARIABLES } from "../trace.ts";
import type { Recorder } from "./recorder.ts";
import { observeCalls } from "./watch-files.ts";

type Globals = Pick<typeof globalThis, "Date" | "Function" | "Math" | "process"> & { Temporal?: { Now: object } };

const NativeDate = Date;
const RANDOM_FUNCTIONS = ["randomBytes", "randomFill", "randomFillSync", "randomInt", "randomUUID"];

/** Records the variables, the clock, the random numbers and the servers that this process uses. */
export function watchSurroundings(recorder: Recorder): void {
  watchGlobals(recorder, globalThis);
  watchContexts(recorder);
  watchNetwork(recorder);
  const onRandom = (): void => recorder.useUnrepeatable("random");
  for (const name of RANDOM_FUNCTIONS) observeCalls(crypto, name, onRandom);
  for (const name of ["getRandomValues", "randomUUID"]) {
    observeCalls(Object.getPrototypeOf(crypto.webcrypto), name, onRandom);
  }
  Module.syncBuiltinESMExports();
}

/** For a runner's module that keeps `Date` while it loads, and then times every test with it. */
export function withUnwatchedClock(load: () => void): void {
  const watched = globalThis.Date;
  globalThis.Date = NativeDate;
  try {
    load();
  } finally {
    globalThis.Date = watched;
  }
}

function watchGlobals(recorder: Recorder, globals: Globals): void {
  recorder.testGlobals = globals;
  const onClock = (): void => recorder.useUnrepeatable("clock");
  observeCalls(globals.Math, "random", () => recorder.useUnrepeatable("random"));
  observeCalls(globals.Date, "now", onClock);
  const { prototype } = globals.Function;
  prototype.toString = new Proxy(prototype.toString, {
    apply(target, self) {
      const source = target.call(self);
      recorder.usePrintedFunction(source);
      return source;
    },
  });
  const now = globals.Temporal?.Now ?? {};
  for (const name of Object.getOwnPropertyNames(now)) observeCalls(now, name, onClock);
  const watchedDate: DateConstructor = new Proxy(globals.Date, {
    apply(target) {
      onClock();
      return target();
    },
    construct(target, args, newTarget) {
      if (args.length === 0) onClock();
      return Reflect.construct(target, args, newTarget === watchedDate ? target : newTarget);
    },
  });
  Reflect.set(watchedDate.prototype, "constructor", watchedDate);
  Reflect.set(globals, "Date", watchedDate);
  if (globals === globalThis || globals.process !== process) watchVariables(recorder, globals.process);
}

function watchVariables(recorder: Recorder, owner: NodeJS.Process): void {
  if (typeof owner.env !== "object") return;
  const read =
    <Result>(operation: (target: object, name: PropertyKey) => Result) =>
    (target: object, name: PropertyKey): Result => {
      if (typeof name === "string" && !(name in Object.prototype)) recorder.useVariable(name);
      return operation(target, name);
    };
  const watched = new Proxy(owner.env, {
    get: read(Reflect.get),
    has: read(Reflect.has),
    getOwnPropertyDescriptor: read(Reflect.getOwnPropertyDescriptor),
    // The real object must be the receiver, or Node refuses the assignment.
    set: (target, name, value) => Reflect.set(target, name, value),
    ownKeys(target) {
      recorder.useVariable(ALL_VARIABLES);
      return Reflect.ownKeys(target);
    },
  });
  Reflect.set(owner, "env", watched);
}

/** Jest and some of vitest's pools run tests in a context with globals of its own. */
function watchContexts(recorder: Recorder): void {
  const watched = new WeakSet<object>();
  const watch = (context: unknown): void => {
    if (!context || !vm.isContext(context) || watched.has(context) || !(context as Globals).process) return;
    watched.add(context);
    watchGlobals(recorder, vm.runInContext("globalThis", context));
  };
  const keepText = (code: unknown, options: unknown): void => {
    const file = String(Object(options).filename);
    if (recorder.isInProject(file)) recorder.compiled.set(file, String(code));
  };
  observeCalls(vm, "runInThisContext", keepText);
  observeCalls(vm.Script.prototype, "runInContext", watch);
  observeCalls(vm, "compileFunction", (code, _parameters, options) => {
    keepText(code, options);
    watch(Object(options).parsingContext);
  });
}

function watchNetwork(recorder: Recorder): void {
  observeCalls(net.Socket.prototype, "connect", (...args) => {
    // Node passes on the arguments of `net.connect` as one array.
    const [first, second] = args.flat();
    if (typeof first === "object") {
      const { path, host, port } = Object(first);
      recorder.useServer(path || `${host ?? "localhost"}:${port}`);
    } else if (Number.isNaN(Number(first))) recorder.useServer(String(first));
    else recorder.useServer(`${typeof second === "string" ? second : "localhost"}:${first}`);
  });
  const { listen } = net.Server.prototype;
  net.Server.prototype.listen = function (this: net.Server, ...args: unknown[]) {
    const { scope } = recorder;
    this.prependOnceListener("listening", () => {
      const address = this.address();
      const name = typeof address === "string" ? address : `localhost:${address?.port}`;
      recorder.record({ type: "surroundings", kind: "listen", name }, scope);
    });
    return Reflect.apply(listen, this, args);
  };
  observeCalls(dgram.Socket.prototype, "send", () => recorder.useServer("a UDP port"));
  for (const owner of [dns, dns.promises]) {
    for (const name of Object.keys(owner).filter((each) => /^(lookup$|resolve)/.test(each))) {
      observeCalls(owner, name, (host) => recorder.useServer(String(host)));
    }
  }
}
