import { remember } from "../../base/collections.ts";
import { sha256 } from "../../base/digest.ts";
import { changedPart, readOrEmpty } from "../../repo/comparison.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import { TestSources } from "../../specs/bindings/sources.ts";
import type { Declaration } from "../../toolchains/source/declarations.ts";
import { isTestPath } from "../../toolchains/source/paths.ts";
import type { BaseTest } from "../facts/facts.ts";
import type { Change } from "./change.ts";
import {
  classifyEdit,
  codeOfTest,
  codeOutsideTests,
  type InterfaceChange,
  readCode,
  readInterfaceChange,
  type TestEdit,
  type Token,
} from "./expectations.ts";
import { findPair } from "./tests.ts";

interface Source {
  text: string;
  tokens: Token[];
  declarations: Declaration[];
}

/** One test, the code around the tests of a file, or a helper or fixture, on both sides. */
interface Part {
  at: string;
  edit: TestEdit;
  before: string;
  after: string;
}

const LONGEST_EXCERPT = 600;

/** Finds the edit that lets the work's version of a test pass where the base's version does not. */
export class TestEdits {
  readonly #change: Change;
  readonly #supportOf: (testFile: string) => string[];
  readonly #sources = new Map<string, Promise<Source>>();
  readonly #surroundings = new Map<string, Promise<Part>>();
  #product: Promise<InterfaceChange> | undefined;

  constructor(change: Change, supportOf: (testFile: string) => string[]) {
    this.#change = change;
    this.#supportOf = supportOf;
  }

  /** False when the work only adds tests to this file, with the imports that they need. */
  async mayHideFailure(file: string): Promise<boolean> {
    const isEdited = this.#change.tests.some(
      ({ before, after }) => before?.path === file && (after?.path !== file || after.digest !== before.digest),
    );
    if (isEdited) return true;
    for (const each of [file, ...this.#supportOf(file)]) if (await this.#changesOutsideTests(each)) return true;
    return false;
  }

  /** The lines that differ, if the work's version of a test lacks an input or an expected value of the base's. */
  async findLostValues(test: Declaration): Promise<Pick<BaseTest, "before" | "after"> | undefined> {
    const earlier = this.#change.tests.find(({ after }) => after === test)?.before;
    const part = earlier && (await this.#compareTest(earlier, test));
    return part?.edit === "values" ? describeEdit(part) : undefined;
  }

  async #changesOutsideTests(file: string): Promise<boolean> {
    // One changed helper brings all the files that use it here, and parsing those would take seconds.
    if (!this.#change.files.some(({ path }) => path === file)) return false;
    const [before, after] = [await this.#read(this.#change.base, file), await this.#read(this.#change.head, file)];
    // An import that leads somewhere else can put a stand-in in the product's place.
    const keepsModules = (before.text.match(/["'][^"'\n]+["']|(?<=^from )\S+/gm) ?? []).every((name) =>
      after.text.includes(name),
    );
    return !keepsModules || (await this.#compareSurroundings(file, file)).edit !== "none";
  }

  /** Undefined when the test only follows the product's interface, and expects what it did. */
  async explain(
    test: Declaration,
    outcome: BaseTest["outcome"],
  ): Promise<Pick<BaseTest, "at" | "edit" | "before" | "after"> | undefined> {
    const pair = findPair(this.#change.tests, test);
    const own = pair ? await this.#compareTest(test, pair.after) : undefined;
    if (pair && !own) {
      const { text } = await this.#read(this.#change.base, test.path);
      return { at: `${test.path}:${test.line}`, edit: "removed", before: excerpt(text.slice(test.start, test.end)) };
    }
    const shared = [await this.#compareSurroundings(test.path, pair?.after?.path ?? test.path)];
    for (const file of this.#supportOf(test.path)) shared.push(await this.#compareSurroundings(file, file));

    const parts = own ? [own, ...shared] : shared;
    const find = (edit: TestEdit, among: Part[] = parts): Part | undefined => among.find((part) => part.edit === edit);
    const hasRun = outcome === "assertion" || outcome === "crash";
    // A test that ran and failed needs a reason why it passes now. Following the interface is the only good one.
    const unexplained = hasRun && !find("follows") ? (find("added") ?? shared[0]) : undefined;
    const culprit = find("values") ?? find("code") ?? (hasRun && own?.edit === "added" ? own : unexplained);
    if (!culprit) return undefined;
    return { at: culprit.at, edit: culprit.edit === "values" ? "values" : "code", ...describeEdit(culprit) };
  }

  /** A test that is gone may live on under another title. Undefined if no new test expects all that it did. */
  async #compareTest(test: Declaration, heir: Declaration | undefined): Promise<Part | undefined> {
    const { base, head, tests } = this.#change;
    const before = await this.#read(base, test.path);
    for (const each of heir ? [heir] : tests.flatMap((pair) => (pair.before ? [] : (pair.after ?? [])))) {
      const after = await this.#read(head, each.path);
      const edit = await this.#classify(codeOfTest(before.tokens, test), codeOfTest(after.tokens, each));
      if (!heir && (edit === "values" || edit === "code")) continue;
      const at = `${each.path}:${each.line}`;
      return {
        at,
        edit,
        before: before.text.slice(test.start, test.end),
        after: after.text.slice(each.start, each.end),
      };
    }
    return undefined;
  }

  #compareSurroundings(oldPath: string, newPath: string): Promise<Part> {
    return remember(this.#surroundings, `${oldPath}\n${newPath}`, async () => {
      const [before, after] = [
        await this.#read(this.#change.base, oldPath),
        await this.#read(this.#change.head, newPath),
      ];
      const outside = ({ tokens, declarations }: Source): Token[] => codeOutsideTests(tokens, declarations);
      const edit = await this.#classify(outside(before), outside(after));
      return { at: newPath, edit, before: textOutsideTests(before), after: textOutsideTests(after) };
    });
  }

  async #classify(before: Token[], after: Token[]): Promise<TestEdit> {
    this.#product ??= readInterfaceChange(this.#change);
    return classifyEdit(before, after, await this.#product);
  }

  #read(snapshot: Snapshot, file: string): Promise<Source> {
    return remember(this.#sources, `${snapshot.commit} ${file}`, async () => {
      // A file that is not text, such as an image, is known only by its id.
      const text = (await readOrEmpty(snapshot, file)) || ((await snapshot.projectFiles()).get(file)?.id ?? "");
      const [parsed] = isTestPath(file) ? await TestSources.open(snapshot).parse([file]) : [];
      return { text, tokens: await readCode(file, text), declarations: parsed?.declarations ?? [] };
    });
  }
}

function describeEdit(part: Part): Pick<BaseTest, "before" | "after"> {
  const { before, after } = changedPart(part.before, part.after);
  return { before: before && excerpt(before), after: after && excerpt(after) };
}

function textOutsideTests({ text, declarations }: Source): string {
  const tests = declarations.filter(({ isGroup }) => !isGroup);
  const isOutside = (line: number): boolean => !tests.some((test) => test.line <= line && line <= test.endLine);
  return text
    .split("\n")
    .filter((line, index) => line.trim() !== "" && isOutside(index + 1))
    .join("\n");
}

/** An approval is bound to this text, so one that is cut short ends with a digest of the whole. */
function excerpt(text: string): string {
  const trimmed = text.trim();
  return trimmed.length <= LONGEST_EXCERPT
    ? trimmed
    : `${trimmed.slice(0, LONGEST_EXCERPT)}… (${sha256(text).slice(0, 12)})`;
}
