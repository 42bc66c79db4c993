import { digestOf, sha256 } from "../../base/digest.ts";
import { BUILD } from "../../generated/build.ts";
import type { Proof } from "../../generated/receipt.ts";
import { isTestOnly } from "../../toolchains/source/paths.ts";
import { findChange, type Input, input, type Marks, splitInput } from "../reuse/input.ts";
import { markOnMachine } from "../reuse/machine.ts";
import { Tree } from "../reuse/tree.ts";
import { type DeclaredTest, findTrace } from "./candidates.ts";
import type { SourceFunction } from "./functions.ts";
import { quoteAssertion } from "./grade.ts";
import type { Product } from "./product.ts";
import type { ProofRuns } from "./proof-runs.ts";
import { digestSurroundings } from "./test-code.ts";
import type { Trial } from "./trial.ts";

/** A test's grade, with what must be unchanged for it to hold. */
interface Stored {
  proof: Proof;
  /** The line of its test, from which the assertion's line is told after a move. */
  line?: number;
  marks: Marks;
  /** While a function's file has the id `blob`, the file need not be parsed to find it. */
  functions: (Place & { digest: string; blob?: string })[];
  /** For a test whose inputs cannot all be compared: the digest of all source. */
  source?: string;
  /** For a test that is not proven: another base may prove it. */
  base?: string | null;
  /** For a test that the budget cut short: what it has shown so far. */
  reactions?: Trial["reactions"];
}

type Place = Pick<SourceFunction, "file" | "line" | "endLine">;

/** Keeps each test's grade. A proof holds while the test, its helpers and the broken function are unchanged. */
export class ProofStore {
  readonly #context: ProofRuns;
  readonly #product: Product;

  constructor(context: ProofRuns, product: Product) {
    this.#context = context;
    this.#product = product;
  }

  async get(declared: DeclaredTest): Promise<Proof | undefined> {
    const stored = await this.#findValid(declared);
    if (!stored || stored.reactions) return undefined;
    const functions = await Promise.all(stored.functions.map((each) => this.#findUnchanged(declared, each)));
    return functions.includes(undefined) ? undefined : withCurrentLines(stored, declared, functions[0]);
  }

  async getReactions(declared: DeclaredTest): Promise<Trial["reactions"]> {
    return (await this.#findValid(declared))?.reactions ?? {};
  }

  async #findValid(declared: DeclaredTest): Promise<Stored | undefined> {
    const { cache, fresh, snapshot } = this.#context;
    const stored = fresh ? undefined : cache.get<Stored>(...this.#cacheEntry(declared));
    if (!stored || (stored.base !== undefined && stored.base !== (await this.#baseToTry(declared)))) return undefined;
    if (stored.source !== undefined && stored.source !== (await snapshot.sourceDigest())) return undefined;
    return findChange(stored.marks, await this.#markNow()) === undefined ? stored : undefined;
  }

  async set(trial: Trial, proof: Proof): Promise<void> {
    const { cache, snapshot } = this.#context;
    const { trace, usage, finding, changed, declaration } = trial;
    const caught = proof.grade === "proven";
    const broken = finding?.is === "proven" ? [finding.by.function] : [];
    // Failing on the base is owed to the changed functions, so they must stay as they are too.
    const functions = proof.edit?.kind === "base" ? [...broken, ...changed] : broken;
    const used = [...(trace?.paths ?? []), ...(usage?.functions.map(({ file }) => file) ?? [])];
    // A grade that rests on no function holds only while every file that the test used is unchanged.
    const files = used.filter((file) => file !== trial.test.file && (functions.length === 0 || isTestOnly(file)));
    // A server that the test did not start may run product code that no trace shows.
    const isWhole =
      usage !== undefined && (functions.length > 0 || (!usage.isPartial && !trace?.unrepeatable?.network));
    const inputs = [
      ...files.map((file) => input("file", file)),
      ...(trace?.variables ?? []).map((name) => input("variable", name)),
      ...(trace?.outside ?? []).map((file) => input("outside", file)),
    ];
    const mark = await this.#markNow();
    const listing = await snapshot.projectFiles();
    cache.set(...this.#cacheEntry(trial), {
      // Nothing redacts the cache, so it holds only places. The test's name and its line are put back by `get`.
      proof: { ...proof, test: undefined, failure: proof.failure && { ...proof.failure, message: "" } },
      line: declaration?.line,
      marks: Object.fromEntries(inputs.map((each) => [each, mark(each)])),
      functions: functions.map(({ file, digest, line, endLine }) => ({
        file,
        digest,
        line,
        endLine,
        blob: listing.get(file)?.id,
      })),
      source: isWhole ? undefined : await snapshot.sourceDigest(),
      base: caught ? undefined : await this.#baseToTry(trial),
      reactions: proof.reason === "budget" ? trial.reactions : undefined,
    } satisfies Stored);
  }

  /** Only a new or edited test is run on the base. The grade of any other outlasts a move of the base. */
  async #baseToTry({ test }: DeclaredTest): Promise<string | null> {
    const { snapshot, base } = this.#context;
    const [now, before] = await Promise.all([snapshot.projectFiles(), base?.projectFiles()]);
    return base && now.get(test.file)?.id !== before?.get(test.file)?.id ? base.commit : null;
  }

  #cacheEntry({ test, source, declaration }: DeclaredTest): [name: string, key: string] {
    const code = source && (declaration ? [declaration.digest, digestSurroundings(source)] : sha256(source.text));
    const key = digestOf([BUILD, this.#context.settings.tests, this.#context.settings.checkout, code]);
    // A few entries for each test keep the proofs of several branches, and the cache from growing with every edit.
    return [`${sha256(`${test.suite} ${test.id}`).slice(0, 32)}-${key.at(-1)}`, key];
  }

  async #markNow(): Promise<(each: Input) => string> {
    const tree = await Tree.of(this.#context.snapshot);
    return (each) => (splitInput(each)[0] === "file" ? tree.mark(each) : markOnMachine(each));
  }

  /** The function as it is today, unless it changed or today's trace shows that the test no longer runs it. */
  async #findUnchanged({ test }: DeclaredTest, stored: Stored["functions"][number]): Promise<Place | undefined> {
    const { file, digest, blob } = stored;
    const isSameFile = blob !== undefined && blob === (await this.#context.snapshot.projectFiles()).get(file)?.id;
    const found = isSameFile ? stored : (await this.#product.functions(file)).find((each) => each.digest === digest);
    const runs = findTrace(this.#context, test)?.tests[test.id]?.functions;
    const isRun = runs?.some(
      (ref) => ref.file === file && found && found.line <= ref.line && ref.line <= found.endLine,
    );
    return isRun === false ? undefined : found;
  }
}

function withCurrentLines({ proof: stored, line = 0 }: Stored, declared: DeclaredTest, broken?: Place): Proof {
  const { test, declaration } = declared;
  const proof = { ...stored, test: test.id };
  const { edit, failure } = proof;
  if (!edit || !failure) return proof;
  const moved = (declaration?.line ?? 0) - line;
  const isInTest = failure.location?.startsWith(`${test.file}:`);
  const location = isInTest
    ? failure.location?.replace(/\d+$/, (old) => String(Number(old) + moved))
    : failure.location;
  const editLocation = edit.location && broken ? `${broken.file}:${broken.line}` : edit.location;
  return {
    ...proof,
    edit: { ...edit, location: editLocation },
    failure: { message: quoteAssertion(declared, location), location },
  };
}
