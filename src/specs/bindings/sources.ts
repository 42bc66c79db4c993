import { once, remember } from "../../base/collections.ts";
import { orRefusal } from "../../base/errors.ts";
import { GitError } from "../../repo/git/git.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import { ImportGraph } from "../../toolchains/source/imports.ts";
import { isTestPath, readTestFiles, type TestFile } from "../../toolchains/source/test-file.ts";

/** A line outside test files that holds something like a criterion id. */
export interface Mention {
  file: string;
  text: string;
}

const MAY_FEED_TESTS = /\.(?:[cm]?[jt]sx?|py|go|rs|json5?|jsonl|ya?ml|toml|csv|tsv|txt|ini|cfg)$/;
const NEVER_FEEDS_TESTS = /^verdict\.|^\.github\/|(?:^|[/.-])lock\.\w+$/;
const PLAIN_COMMENT = /^\s*(?:\/\/|\/?\*|#)(?!.*verifies)/i;
const ID_LIKE = "[^[:space:]\"'(&]#[[:alnum:]$%{\"']";

const opened = new WeakMap<Snapshot, TestSources>();

/** The test source of one snapshot. Text is cheap to search, so a file is parsed only once it is known to matter. */
export class TestSources {
  readonly #snapshot: Snapshot;
  readonly #matching = new Map<string, Promise<string[]>>();
  readonly #parsed = new Map<string, TestFile | undefined>();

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
    const unread = paths.filter((file) => !this.#parsed.has(file));
    const files = unread.length > 0 ? await readTestFiles(this.#snapshot, unread) : [];
    for (const file of unread) this.#parsed.set(file, undefined);
    for (const file of files) this.#parsed.set(file.path, file);
    return paths.flatMap((file) => this.#parsed.get(file) ?? []);
  }

  /** The test files whose text matches a pattern. Each subject asks again, so the answer is kept. */
  matching(pattern: RegExp): Promise<string[]> {
    return remember(this.#matching, String(pattern), async () =>
      [...(await this.texts())].flatMap(([file, text]) => (pattern.test(text) ? file : [])),
    );
  }

  async parseWhere(matters: (text: string, file: string) => boolean): Promise<TestFile[]> {
    const texts = [...(await this.texts())];
    return this.parse(texts.flatMap(([file, text]) => (matters(text, file) ? file : [])));
  }

  parseAll(): Promise<TestFile[]> {
    return this.parseWhere(() => true);
  }

  /** Ids in code and data from which a test could take its title. */
  readonly mentions: () => Promise<Mention[]> = once(async () => {
    const { git, commit } = this.#snapshot;
    const paths = [...(await this.#snapshot.projectFiles()).keys()].filter(
      (file) => MAY_FEED_TESTS.test(file) && !NEVER_FEEDS_TESTS.test(file) && !isTestPath(file),
    );
    if (paths.length === 0) return [];
    const args = ["grep", "-I", "-z", "--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules"];
    const result = await git.run([...args, "-E", ID_LIKE, commit, "--", ...pathspecs(paths)]);
    if (result.exitCode > 1) throw new GitError(args, result);
    const wanted = new Set(paths);
    return result.stdout
      .toString()
      .split("\n")
      .map((line) => line.slice(commit.length + 1).split("\0"))
      .flatMap(([file = "", text = ""]) => (wanted.has(file) && !PLAIN_COMMENT.test(text) ? { file, text } : []));
  });
}

/** Naming the top folders keeps git from walking the ledger and its views. */
function pathspecs(paths: readonly string[]): Set<string> {
  return new Set(
    paths.map((file) => {
      const extension = file.slice(file.lastIndexOf("."));
      const top = file.slice(0, file.indexOf("/") + 1).replace(/[\\*?[]/g, "\\$&");
      return top ? `:(top)${top}*${extension}` : `:(top,glob)*${extension}`;
    }),
  );
}
