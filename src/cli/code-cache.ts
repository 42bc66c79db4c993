import { createRequire } from "node:module";
import path from "node:path";
import { Script } from "node:vm";

// Compiling the build is a third of a short command's time. Node 20 has no compile cache, so this stores V8's own.
// The cache is code, so it lies in the installed package, where only those who can change the build can write.

// An `import` of these would also load their optional parts, such as Web Crypto and streams.
const require = createRequire(import.meta.url);
const { createHash }: typeof import("node:crypto") = require("node:crypto");
const fs: typeof import("node:fs") = require("node:fs");
const v8: typeof import("node:v8") = require("node:v8");

interface Compiled {
  /** Of the source and `data`. V8 itself checks only its version, its flags and the source's length. */
  digest: string;
  data: Buffer;
}

/** Loads a CommonJS file of the build, and the files beside it that it requires, as `require` would. */
export function requireCompiled(entry: string): unknown {
  // A build with source maps is for coverage, whose offsets the wrapper below would shift.
  if (fs.existsSync(`${entry}.map`)) return require(entry);

  const folder = path.dirname(entry);
  const engine = v8.cachedDataVersionTag();
  const cacheFile = path.join(folder, "../node_modules/.cache", `verdict-${engine}`);
  const cache = readCache(cacheFile);
  const loaded = new Map<string, { exports: unknown; source: Buffer; script: Script }>();
  let isOutdated = false;

  function load(name: string): unknown {
    if (!name.startsWith("./")) return require(name);
    const known = loaded.get(name);
    if (known) return known.exports;
    const filename = path.join(folder, name);
    const source = fs.readFileSync(filename);
    const kept = cache.get(name);
    const cachedData = kept && kept.digest === digestOf(source, kept.data) ? kept.data : undefined;
    const code = `(function (exports, require, module, __filename, __dirname) {${source}\n})`;
    const module = { exports: {}, source, script: new Script(code, { filename, cachedData }) };
    isOutdated ||= cachedData === undefined;
    loaded.set(name, module);
    module.script.runInThisContext()(module.exports, load, module, filename, folder);
    return module.exports;
  }

  // By the end, the scripts also hold the functions that this command has run.
  process.on("exit", () => {
    if (!isOutdated || engine !== v8.cachedDataVersionTag()) return;
    writeCache(cacheFile, () => {
      for (const [name, { source, script }] of loaded) {
        const data = script.createCachedData();
        cache.set(name, { digest: digestOf(source, data), data });
      }
      return new Map([...cache].filter(([name]) => fs.existsSync(path.join(folder, name))));
    });
  });
  return load(`./${path.basename(entry)}`);
}

function digestOf(source: Buffer, data: Buffer): string {
  return createHash("sha1").update(source).update(data).digest("hex");
}

function readCache(file: string): Map<string, Compiled> {
  try {
    return new Map(v8.deserialize(fs.readFileSync(file)));
  } catch {
    return new Map();
  }
}

/** The file is opened first, so that an install that cannot be written spends no time on `make`. */
function writeCache(file: string, make: () => Map<string, Compiled>): void {
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(fs.openSync(file, "w"), v8.serialize(make()));
  } catch {
    // Without the cache, or with a torn one, the next command compiles the source.
  }
}
