// Runs inside traced processes. A runner shares its process with the tests, and uses the clock, variables and files too.

/** Who made the call that is being observed. */
export interface Caller {
  /** `package` is an installed package that works by itself, such as while it loads or in a callback. */
  owner: "project" | "package" | "runner";
  /** Whether Node's own code made the call, as when it copies the variables for a child process. */
  isNode: boolean;
  /** Whether a package or Node made the call while a module was being loaded. */
  isLoading: boolean;
  /** The project's file, if that is the owner. */
  file?: string;
  /** Whether the runner made the call to install fake timers. */
  isFakingTime?: boolean;
}

const NativeError = Error;
const FRAMES = 60;
const LOADER =
  /^node:internal\/modules\/|\/node_modules\/(jest-runtime|vite-node)\/|\/node_modules\/vite(st)?\/.*module-(runner|evaluator)/;
/** A spy only passes on the call of another. */
const RUNNER =
  /^node:internal\/test_runner\/|\/node_modules\/(?!jest-mock|@vitest\/spy)(@?vitest|vite|tinypool|@?jest(-[\w-]+)?|\w+-jest|expect|@babel|mocha|tsx|ts-node|c8|nyc|nx|jsdom|happy-dom|@sinonjs)\//;
/** Yarn's Plug'n'Play stands between every caller and `fs`, and reads its archives through WebAssembly. */
const YARN_PNP = /\/\.pnp\.(cjs|loader\.mjs)$|^wasm:/;
/** Vite bundles the project's configuration into this folder. */
const BUNDLED_CONFIGURATION = "/node_modules/.vite-temp/";

/** `scratch` is the run's own folder, which holds some of the tracer's files. */
export function findCaller(scratch: string): Caller {
  const frames = captureStack().flatMap((site) => {
    const file = site.getFileName()?.replace(/^file:\/\//, "");
    return !file || file.startsWith(__dirname) || file.startsWith(scratch) || YARN_PNP.test(file) ? [] : { site, file };
  });
  // vitest answers `import.meta.env` through a proxy of its own.
  if (frames[0]?.site.getFunctionName() === "get" && RUNNER.test(frames[0].file)) frames.shift();
  // Jest gives tests an `fs` that graceful-fs has patched.
  const isNode = /^node:|\/node_modules\/graceful-fs\//.test(frames[0]?.file ?? "node:");
  let isLoading = false;
  let hasPackage = false;
  for (const { site, file } of frames) {
    if (LOADER.test(file)) {
      if (!hasPackage) return { owner: "runner", isNode, isLoading };
      isLoading = true;
    } else if (RUNNER.test(file)) {
      // The runner awaits every test, so a frame that only waits says nothing.
      if (!hasPackage || !site.isAsync()) {
        const isFakingTime = frames.some((frame) => frame.site.getFunctionName()?.endsWith("useFakeTimers"));
        return { owner: "runner", isNode, isLoading, isFakingTime };
      }
    } else if (file.includes("/node_modules/") && !file.includes(BUNDLED_CONFIGURATION)) {
      hasPackage = true;
    } else if (!file.startsWith("node:")) {
      return { owner: "project", isNode, isLoading, file };
    }
  }
  return { owner: "package", isNode, isLoading };
}

let wasFormatting = false;

/**
 * V8 gives no frames while it is formatting another stack. That is when source-map-support sorts a map, drawing a random
 * number at each step, so after one such call an empty stack is tried first, which costs far less.
 */
function captureStack(): NodeJS.CallSite[] {
  const sites = wasFormatting && !captureFrames(0) ? undefined : captureFrames(FRAMES);
  wasFormatting = sites === undefined;
  return sites ?? [];
}

function captureFrames(count: number): NodeJS.CallSite[] | undefined {
  const { prepareStackTrace, stackTraceLimit } = NativeError;
  try {
    Reflect.set(NativeError, "prepareStackTrace", (_error: Error, sites: NodeJS.CallSite[]) => sites);
    Reflect.set(NativeError, "stackTraceLimit", count);
    const { stack } = new NativeError();
    return Array.isArray(stack) ? stack : undefined;
  } finally {
    Reflect.set(NativeError, "prepareStackTrace", prepareStackTrace);
    Reflect.set(NativeError, "stackTraceLimit", stackTraceLimit);
  }
}
