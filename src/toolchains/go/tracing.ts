// Runs in the `go` shim.
import fs from "node:fs";
import path from "node:path";
import { folderFlag, type TestArguments } from "./arguments.ts";
import { coverEachTest } from "./coverage.ts";
import { listTested, runGo } from "./listing.ts";
import type { TracedPackage, TraceRequest } from "./request.ts";
import { instrumentStandardLibrary } from "./standard-library.ts";

export interface Tracing {
  /** To add to `go test`. */
  flags: string[];
  env: Record<string, string>;
  /** Records what each package was built from. `passed` holds the tests and subtests that passed, by import path. */
  finish(passed: ReadonlyMap<string, string[]>): Promise<void>;
}

interface TracedRun {
  root: string;
  given: TestArguments;
  /** Those of the command and of GOFLAGS. */
  flags: ReadonlyMap<string, string>;
  packages: readonly string[];
}

export async function startTracing(
  request: TraceRequest,
  { root, given, flags, packages }: TracedRun,
): Promise<Tracing> {
  const scratch = path.dirname(request.packages);
  const listing = listTested(given, packages, root).catch(() => []);
  const overlay = path.join(scratch, `${process.pid}.overlay.json`);
  const unknown = findOwnFlag(flags) ?? (await installProbe(request.probe, overlay, given));

  return {
    flags: unknown ? [] : [`-overlay=${overlay}`],
    env: unknown ? {} : { VERDICT_TRACE: request.accesses },
    async finish(passed) {
      for (const listed of await listing) {
        const names = selectWanted(passed.get(listed.importPath) ?? [], listed.folder, request.functions);
        const covered = names.length > 0 ? await coverEachTest(listed, names, given, scratch) : undefined;
        const traced: TracedPackage = { folder: listed.folder, sources: listed.sources, unknown, covered };
        fs.appendFileSync(request.packages, `${JSON.stringify(traced)}\n`);
      }
    },
  };
}

/** Each of these tests is run once more, so only those of the files that a proof needs are taken. */
function selectWanted(names: string[], folder: string, wanted: TraceRequest["functions"]): string[] {
  if (typeof wanted === "boolean") return wanted ? names : [];
  const files = wanted.filter((file) => path.dirname(file) === folder && fs.existsSync(file));
  const text = files.map((file) => fs.readFileSync(file, "utf8")).join("\n");
  // The function that starts a suite's methods may be in any file.
  if (/^func\s*\(.*\)\s*Test/m.test(text)) return names;
  const words = new Set(text.match(/[\p{L}\p{N}_]+/gu));
  return names.filter((name) => words.has(name.split("/")[0] ?? ""));
}

function findOwnFlag(flags: ReadonlyMap<string, string>): string | undefined {
  const flag = ["overlay", "exec", "testlogfile"].find((name) => flags.has(name));
  return flag && `the command's own -${flag} keeps the probe out`;
}

/** Writes an overlay that adds the probe to the standard library, or says why this Go cannot take it. */
async function installProbe(probe: string, overlay: string, given: TestArguments): Promise<string | undefined> {
  try {
    const goRoot = (await runGo(["env", ...folderFlag(given), "GOROOT"])).trim();
    const replaced = [...instrumentStandardLibrary(goRoot, probe)].map(([file, text], index) => {
      const copy = `${overlay}.${index}.go`;
      fs.writeFileSync(copy, text);
      return [file, copy];
    });
    fs.writeFileSync(overlay, JSON.stringify({ Replace: Object.fromEntries(replaced) }));
    // Tracing must not fail a run, so the probe is tried first. Go refuses it in a toolchain that it downloaded.
    await runGo(["build", ...folderFlag(given), `-overlay=${overlay}`, "os", "net", "math/rand", "crypto/rand"]);
    return undefined;
  } catch {
    return "this Go toolchain cannot take the probe";
  }
}
