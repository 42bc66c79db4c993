import { sha256 } from "../../base/digest.ts";
import { orRefusal } from "../../base/errors.ts";
import { BUILD } from "../../generated/build.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import type { Declaration } from "./declarations.ts";
import type { TestFile } from "./parse.ts";

export type { Declaration, Mark } from "./declarations.ts";
export type { TestFile } from "./parse.ts";
export { isTestPath, languageOf } from "./paths.ts";

/** Files beyond the size limit are generated ones, and are passed over. */
export async function readTestFiles(snapshot: Snapshot, paths: readonly string[]): Promise<TestFile[]> {
  await snapshot.preload(paths);
  const files: TestFile[] = [];
  for (const file of paths) {
    const text = await orRefusal(() => snapshot.read(file));
    if (typeof text === "string") files.push(await parseCached(snapshot, file, text));
  }
  return files;
}

async function parseCached({ cache }: Snapshot, file: string, text: string): Promise<TestFile> {
  const content = sha256(text);
  // Sixteen entries for each file keep a base and a branch side by side, and the cache from growing with every edit.
  const name = `test-source/${sha256(file).slice(0, 24)}-${content[0]}`;
  const key = `${BUILD} ${file} ${content}`;
  const stored = cache?.get<TestFile>(name, key);
  if (stored) return { ...shareDeclarations(stored), text };
  const { parseTestFile } = await import("./parse.ts");
  const parsed = await parseTestFile(file, text);
  cache?.set(name, key, { ...parsed, text: "" });
  return parsed;
}

/** Callers compare a mark's test with the file's declarations by identity, which JSON does not keep. */
function shareDeclarations(file: TestFile): TestFile {
  const identify = ({ start, title }: Declaration): string => `${start} ${title}`;
  const shared = new Map(file.declarations.map((test) => [identify(test), test]));
  for (const mark of file.marks) mark.test &&= shared.get(identify(mark.test)) ?? mark.test;
  return file;
}
