import { memoize, once, remember } from "../../base/collections.ts";
import { orRefusal } from "../../base/errors.ts";
import { SYMLINK } from "../../repo/git/listing.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import { ImportGraph } from "../../toolchains/source/imports.ts";
import { isTestPath, readTestFiles, type TestFile } from "../../toolchains/source/test-file.ts";
import { findMentions, type Mention } from "./mentions.ts";

const NAME_BEFORE_MARK = /(?<![^\s"'`#])[^\s"'`#]+["'`#]/g;

/** By content and path. The base and the work have most files in common, and their snapshots share one cache. */
const parsedFiles = memoize((_owner: object) => new Map<string, TestFile | undefined>());
const opened = new WeakMap<Snapshot, TestSources>();

/** The test source of one snapshot. Text is cheap to search, so a file is parsed only once it is known to matter. */
export class TestSources {
  readonly #snapshot: Snapshot;
  readonly #matching = new Map<string, Promise<string[]>>();

  private constructor(snapshot: Snapshot) {
    this.#snapshot = snapshot;
  }

  static open(snapshot: Snapshot): TestSources {
    return remember(opened, snapshot, () => new TestSources(snapshot));
  }

  /** The text of every test file. One beyond the size limit is generated, and is passed over. */
  readonly texts: () => Promise<Map<string, string>> = once(async () => {
    const paths = [...(await this.#snapshot.projectFiles()).keys()].filter(isTestPath);
    await this.#snapshot.preload(paths);
    const texts = new Map<string, string>();
    for (const file of paths) {
      const text = await orRefusal(() => this.#snapshot.read(file));
      if (typeof text === "string") texts.set(file, text);
    }
    return texts;
  });

  readonly imports: () => Promise<ImportGraph> = once(async () => new ImportGraph(await this.texts()));

  async parse(paths: readonly string[]): Promise<TestFile[]> {
    const snapshot = this.#snapshot;
    const [parsed, listing] = [parsedFiles(snapshot.cache ?? snapshot), await snapshot.projectFiles()];
    const keyOf = (file: string): string => {
      const entry = listing.get(file);
      // A link's own id says nothing about the file that it leads to.
      return `${entry && entry.mode !== SYMLINK ? entry.id : snapshot.commit} ${file}`;
    };
    const unread = paths.filter((file) => !parsed.has(keyOf(file)));
    const files = unread.length > 0 ? await readTestFiles(snapshot, unread) : [];
    for (const file of files) remember(parsed, keyOf(file.path), () => file);
    for (const file of unread) remember(parsed, keyOf(file), () => undefined);
    return paths.flatMap((file) => parsed.get(keyOf(file)) ?? []);
  }

  /** The test files whose text matches a pattern. Each subject asks again, so the answer is kept. */
  matching(pattern: RegExp): Promise<string[]> {
    return remember(this.#matching, String(pattern), async () =>
      [...(await this.texts())].flatMap(([file, text]) => (pattern.test(text) ? file : [])),
    );
  }

  /** The test files that may have a spec's name before a `#`, or between quotes. Every spec asks, so they are indexed. */
  async listFilesNaming(owner: string): Promise<string[]> {
    const { beforeQuote, beforeHash } = await this.#names();
    const last = owner.split(/["'`#]/).at(-1) ?? "";
    if (last === "") return [...(await this.texts()).keys()];
    const owned = [...beforeHash].flatMap(([name, files]) => (name.endsWith(last) ? files : []));
    return [...owned, ...(beforeQuote.get(last) ?? [])];
  }

  readonly #names = once(async () => {
    const [beforeQuote, beforeHash] = [new Map<string, string[]>(), new Map<string, string[]>()];
    for (const [file, text] of await this.texts()) {
      for (const word of new Set(text.match(NAME_BEFORE_MARK)))
        remember(word.endsWith("#") ? beforeHash : beforeQuote, word.slice(0, -1), () => []).push(file);
    }
    return { beforeQuote, beforeHash };
  });

  async parseWhere(matters: (text: string, file: string) => boolean): Promise<TestFile[]> {
    const texts = [...(await this.texts())];
    return this.parse(texts.flatMap(([file, text]) => (matters(text, file) ? file : [])));
  }

  parseAll(): Promise<TestFile[]> {
    return this.parseWhere(() => true);
  }

  readonly mentions: () => Promise<Mention[]> = once(() => findMentions(this.#snapshot));
}
