// Runs in the `go` shim.
import fs from "node:fs";
import path from "node:path";

/** A function of the standard library that tells the probe of its use. No variable's name starts with "=". */
type Hook = [file: string, signature: RegExp, statement: string];

const log = (text: string): string => `verdictlog.Getenv(${text});`;

const HOOKS: Hook[] = [
  ["os/env.go", /^func Environ\(.*\{$/m, log('"*"')],
  ["time/time.go", /^func Now\(.*\{$/m, log('"=clock"')],
  ["math/rand/rand.go", /^func globalRand\(.*\{$/m, log('"=random"')],
  ["math/rand/v2/rand.go", /^func \(\*?runtimeSource\) Uint64\(.*\{$/m, log('"=random"')],
  ["crypto/rand/rand.go", /^func Read\(.*\{$/m, log('"=random"')],
  ["net/lookup.go", /^func \(r \*Resolver\) lookupIPAddr\(.*\{$/m, log('"=connect " + host')],
  [
    "net/sock_posix.go",
    /^func \(fd \*netFD\) dial\(.*\{$/m,
    `if raddr != nil { ${log('"=connect " + raddr.String()')} };`,
  ],
  [
    "net/sock_posix.go",
    /^func \(fd \*netFD\) listenStream\(.*\{$/m,
    `defer func() { if fd.laddr != nil { ${log('"=listen " + fd.laddr.String()')} } }();`,
  ],
];

/**
 * The text of each file of the standard library that a traced build replaces, by its path. The probe joins a file that
 * exists, because an older `go vet` looks for every file on disk and fails the run. All lines keep their numbers.
 */
export function instrumentStandardLibrary(goRoot: string, probe: string): Map<string, string> {
  const host = path.join(goRoot, "src/os/sys.go");
  const hostCode = fs.readFileSync(host, "utf8").replace(/^package os$/m, "");
  const library = `verdictLibrary = ${JSON.stringify(path.join(goRoot, "src/"))}`;
  const probeCode = fs.readFileSync(probe, "utf8").replace('verdictLibrary = ""', () => library);
  const files = new Map([[host, probeCode + hostCode]]);
  for (const [name, signature, statement] of HOOKS) {
    const file = path.join(goRoot, "src", name);
    const original = fs.existsSync(file) ? fs.readFileSync(file, "utf8") : "";
    if (!signature.test(original)) {
      // An older Go has no math/rand/v2, and seeds math/rand alike in every run.
      if (name.startsWith("math/")) continue;
      throw new Error(`${name} has changed`);
    }
    const text = files.get(file) ?? original.replace(/^package \w+$/m, '$&; import verdictlog "internal/testlog"');
    files.set(file, text.replace(signature, `$& ${statement}`));
  }
  return files;
}
