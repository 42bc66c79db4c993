import { isUtf8 } from "node:buffer";
import { remember } from "../../base/collections.ts";
import { orRefusal, Refusal } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import { isTestOnly } from "../../toolchains/source/paths.ts";
import type { FileTrace } from "../../toolchains/trace.ts";
import {
  type EditedFunction,
  findEditedFunctions,
  isUnused,
  moveLine,
  type Outline,
  outlineModule,
} from "./edited-functions.ts";
import { input, type Marks, splitInput } from "./input.ts";
import type { PackedTrace } from "./packed-trace.ts";
import type { Held, ResultStore } from "./store.ts";
import type { SuiteInputs } from "./suite-inputs.ts";

/** An edit that adds or removes a line moves the code below it. A test shows in one of these ways that it minds. */
const USES_LINE_NUMBERS = /\.stack\b|StackTrace|traceback|line_?n(o|um)|\.(py|[cm]?[jt]sx?)\W{0,3}(:|line )\d/i;
/** The mark of a plain file that git holds: its mode, and the start of its blob's id. */
const FILE_MARK = /^(100\d{3})([0-9a-f]{20})$/;

/** Finds the results that still hold although a module changed, because they ran none of the edited functions. */
export class FunctionSelection {
  readonly #store: ResultStore;
  readonly #snapshot: Snapshot;
  readonly #today: SuiteInputs;
  readonly #edits = new Map<string, Promise<EditedFunction[] | undefined>>();
  readonly #renewed = new Map<Marks, { today: Marks; earlier: Marks }>();

  constructor(store: ResultStore, snapshot: Snapshot, today: SuiteInputs) {
    this.#store = store;
    this.#snapshot = snapshot;
    this.#today = today;
  }

  /** The result with today's marks and lines, or undefined if an edit may have changed it. */
  async carryOver(result: Held & { trace: PackedTrace }): Promise<Held | undefined> {
    const { trace } = result;
    const [own, shared] = [this.#renew(result.marks), this.#renew(result.shared)];
    const earlier = { ...shared.earlier, ...own.earlier };
    const changed = Object.keys(earlier);
    const modules = changed
      .map(splitInput)
      .flatMap(([kind, file]) => (kind === "file" && trace.calls?.[file] ? file : []));
    if (modules.length < changed.length) return undefined;
    const edited = new Map<string, EditedFunction[]>();
    for (const file of modules) {
      const mark = earlier[input("file", file)] ?? "";
      const edits = await remember(this.#edits, mark + file, () => this.#findEdits(file, mark));
      const calls = trace.calls?.[file];
      if (!calls || !edits?.every((edit) => isUnused(edit, calls))) return undefined;
      edited.set(file, edits);
    }
    const moved = modules.filter((file) => edited.get(file)?.some(({ addedLines }) => addedLines !== 0));
    if (moved.length > 0 && (await this.#usesLineNumbers([...moved, ...trace.paths.filter(isTestOnly)])))
      return undefined;
    return { ...result, marks: own.today, shared: shared.today, trace: moveLines(trace, edited), edited: modules };
  }

  /** Today's marks of the same inputs, and the earlier ones of those that have changed. */
  #renew(marks: Marks): { today: Marks; earlier: Marks } {
    return remember(this.#renewed, marks, () => {
      const today = Object.fromEntries(Object.keys(marks).map((each) => [each, this.#today.mark(each)]));
      return {
        today,
        earlier: Object.fromEntries(Object.entries(marks).filter(([each, mark]) => mark !== today[each])),
      };
    });
  }

  /** The text of uncommitted work is gone after the command, so the next one can compare only with its outline. */
  async keepOutlines(traces: readonly FileTrace[]): Promise<void> {
    for (const file of (await this.#snapshot.pathsChangedSince(this.#snapshot.revision)) ?? []) {
      if (traces.some(({ calls }) => calls?.[file])) await this.#outline(file, this.#today.mark(input("file", file)));
    }
  }

  async #findEdits(file: string, earlierMark: string): Promise<EditedFunction[] | undefined> {
    const mark = this.#today.mark(input("file", file));
    if (FILE_MARK.exec(earlierMark)?.[1] !== FILE_MARK.exec(mark)?.[1]) return undefined;
    const [before, after] = [await this.#outline(file, earlierMark), await this.#outline(file, mark)];
    return before && after && findEditedFunctions(before, after);
  }

  async #outline(file: string, mark: string): Promise<Outline | undefined> {
    const id = FILE_MARK.exec(mark)?.[2];
    const stored = this.#store.readOutline(mark + file);
    if (stored || !id) return stored;
    const [bytes] = await this.#snapshot.git.objects([id], LIMITS.documentBytes);
    const outline = bytes && isUtf8(bytes) ? await outlineModule(file, bytes.toString()) : undefined;
    if (outline) this.#store.addOutline(mark + file, outline);
    return outline;
  }

  async #usesLineNumbers(files: readonly string[]): Promise<boolean> {
    const tracked = files.filter((file) => this.#today.tree.files.has(file));
    await this.#snapshot.preload(tracked);
    const texts = await Promise.all(tracked.map((file) => orRefusal(() => this.#snapshot.readBytes(file))));
    return texts.some((bytes) => bytes instanceof Refusal || USES_LINE_NUMBERS.test(String(bytes)));
  }
}

function moveLines(trace: PackedTrace, edited: ReadonlyMap<string, EditedFunction[]>): PackedTrace {
  const calls = { ...trace.calls };
  for (const [file, edits] of edited) {
    const { ran = [], idle } = calls[file] ?? {};
    const move = (line: number): number => moveLine(line, edits);
    // What was seen inside an edited function says nothing about its new body.
    const isOutside = (line: number): boolean =>
      !edits.some(({ scopes: [own] }) => own && own.bodyLine < line && line <= own.endLine);
    calls[file] = { ran: ran.map(move), idle: idle?.filter(isOutside).map(move) };
  }
  const functions = trace.functions.map((ref) => ({ ...ref, line: moveLine(ref.line, edited.get(ref.file) ?? []) }));
  return { ...trace, calls, functions };
}
