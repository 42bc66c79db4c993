// Runs in the `go` shim.
import fs from "node:fs";
import path from "node:path";
import { folderFlag, type TestArguments } from "./arguments.ts";
import { coverEachTest } from "./coverage.ts";
import { listTested, runGo } from "./listing.ts";
import type { TracedPackage, TraceRequest } from "./request.ts";

export interface Tracing {
  /** To add to `go test`. */
  flags: string[];
  env: Record<string, string>;
  /** Records what each package was built from. `passed` holds the top-level tests that passed, by import path. */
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
        const names = passed.get(listed.importPath);
        const covered = request.functions && names ? await coverEachTest(listed, names, given, scratch) : undefined;
        const traced: TracedPackage = { folder: listed.folder, sources: listed.sources, unknown, covered };
        fs.appendFileSync(request.packages, `${JSON.stringify(traced)}\n`);
      }
    },
  };
}

function findOwnFlag(flags: ReadonlyMap<string, string>): string | undefined {
  const flag = ["overlay", "exec", "testlogfile"].find((name) => flags.has(name));
  return flag && `the command's own -${flag} keeps the probe out`;
}

/**
 * Writes an overlay that adds the probe to the standard package os, or says why this Go cannot take it. The probe
 * joins a file that exists, because an older `go vet` looks for every file on disk and fails the run.
 */
async function installProbe(probe: string, overlay: string, given: TestArguments): Promise<string | undefined> {
  try {
    const goRoot = (await runGo(["env", ...folderFlag(given), "GOROOT"])).trim();
    const host = path.join(goRoot, "src/os/sys.go");
    const hostCode = fs.readFileSync(host, "utf8").replace(/^package os$/m, "");
    const joined = `${overlay}.go`;
    fs.writeFileSync(joined, fs.readFileSync(probe, "utf8") + hostCode);
    fs.writeFileSync(overlay, JSON.stringify({ Replace: { [host]: joined } }));
    // Tracing must not fail a run, so the probe is tried first. Go refuses it in a toolchain that it downloaded.
    await runGo(["build", ...folderFlag(given), `-overlay=${overlay}`, "os"]);
    return undefined;
  } catch {
    return "this Go toolchain cannot take the probe";
  }
}
