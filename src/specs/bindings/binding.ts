import { remember } from "../../base/collections.ts";
import { sha256 } from "../../base/digest.ts";
import { oneLine } from "../../base/text.ts";
import type { BindingOrigin, BindingRecord } from "../../generated/receipt.ts";
import { testId } from "../../toolchains/result.ts";
import { ANY } from "../../toolchains/source/declarations.ts";
import type { Declaration } from "../../toolchains/source/test-file.ts";

/** What binding needs to know of a criterion. Its id has the form `<owner>#<name>`, with no white space. */
export interface Bindable {
  id: string;
  text: string;
  /** Its own words, without the titles above it, where `text` holds more. A retitle leaves them unchanged. */
  words?: string;
  /** Ids that it had before, which still name it. */
  aliases?: readonly string[];
  /** Its id without the final number, where a subject is used again for other work whose ids have another stem. */
  idStem?: string;
  /** What the spec itself calls it, such as "FR-001" or "1.3". These bind where they are unambiguous. */
  shownIds?: readonly string[];
  /** For a scenario of a `.feature` file, which is its own test. */
  ownTest?: { file: string; line: number };
  /** `file:line`. */
  location?: string;
  /** The commands in its text, and whether they leave nothing else to decide. */
  literal?: { commands: readonly { command: string }[]; settles: boolean };
}

/** One test or command that decides one criterion. */
export interface Binding {
  criterion: string;
  origin: BindingOrigin;
  /** A test's id, or a command. */
  target: string;
  /** The id by which it names the criterion: the current one, an old one or a short one. */
  written: string;
  /** Absent for a command. */
  test?: BoundTest;
  /** The words that it was made for, where the bindings file or a receipt says so. */
  madeFor?: Fingerprint;
  /** Why it cannot pass its criterion, whatever a run shows. */
  problem?: string;
  /** Its id now stands for another criterion. It counts for nothing beside a binding that is really this one's. */
  displaced?: true;
}

export interface BoundTest {
  /** Empty when only a report knows the test, and does not name its file. */
  file: string;
  line?: number;
  /** Absent for a scenario, and for a test that only a run showed. */
  declaration?: Declaration;
}

/** A criterion's words and a test's body at one time, as digests. */
export interface Fingerprint {
  words: string;
  test?: string;
}

/** A criterion as an earlier run saw it. */
export interface Remembered {
  id: string;
  text: string;
  /** The digest of its own words. */
  words: string;
  aliases: readonly string[];
  bindings: readonly BindingRecord[];
}

/** A binding that leads nowhere: its criterion or its test is gone, or never was. */
export interface DeadBinding {
  /** The criterion id, as it is written there. */
  id: string;
  /** `file:line`, or the bindings file. */
  at: string;
  message: string;
}

const DIGEST_LENGTH = 12;
const wordsDigests = new WeakMap<object, string>();

/** Names a criterion's own words, however they are wrapped. */
export function wordsDigest(criterion: Pick<Bindable, "words" | "text">): string {
  const { words, text } = criterion;
  return remember(wordsDigests, criterion, () => sha256(oneLine(words ?? text)).slice(0, DIGEST_LENGTH));
}

export function bodyDigest(declaration: Declaration | undefined): string | undefined {
  return declaration?.digest.slice(-DIGEST_LENGTH);
}

/** A part of a title that is computed when the test runs is written as `*`. */
export function declaredId({ path, title }: Declaration): string {
  return testId(path, title.replaceAll(ANY, "*"));
}

export function declaredTest(declaration: Declaration): Pick<Binding, "target" | "test"> {
  return { target: declaredId(declaration), test: { file: declaration.path, line: declaration.line, declaration } };
}

export function testPlace({ file, line }: BoundTest): string {
  return line === undefined ? file : `${file}:${line}`;
}

/** What a receipt keeps of a binding, so that a later run can tell which words it was made for. */
export function bindingRecord(binding: Binding): BindingRecord {
  const { criterion, origin, target, written, test, madeFor, displaced } = binding;
  return {
    origin,
    target,
    written: written === criterion ? undefined : written,
    digest: madeFor?.test ?? bodyDigest(test?.declaration),
    words: madeFor?.words,
    displaced,
  };
}

/** The bindings that decide a criterion, of all that name it. */
export function decidingBindings(bindings: readonly Binding[]): Binding[] {
  const own = bindings.filter(({ displaced }) => !displaced);
  return own.length > 0 ? own : [...bindings];
}
