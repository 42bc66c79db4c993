import fs from "node:fs";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { SaxesParser } from "saxes";
import { REPORT_LIMITS, type ReportedCase } from "./test-case.ts";

type Attributes = Record<string, string | undefined>;

interface OpenSuite {
  name: string;
  file?: string;
  verifies: string[];
  /** The failures and errors that it counts. */
  stated: number;
  /** The index of its first case. */
  from: number;
}

// Runners copy terminal output into reports unescaped. These faults leave the structure whole.
const HARMLESS = /disallowed character\.|malformed character entity|malformed comment|"\]\]>" is disallowed/;
const LONGEST_PENDING_TEXT = 1024 * 1024;
const NOT_RUN = /^(notrun|skipped|disabled|suppressed|ignored|pending)$/i;
const BROKEN = /^(\[(build|setup) failed\]|Test suite failed to run|collection failure|Build error|Runtime error)$/;

/** The cases of a JUnit XML file. It throws on one that is cut off, malformed or beyond the limits. */
export async function readJunit(file: string): Promise<ReportedCase[]> {
  if (fs.statSync(file).size > REPORT_LIMITS.bytes) throw new Error(`it is over ${REPORT_LIMITS.bytes} bytes`);
  const reader = new JunitReader();
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (const chunk of fs.createReadStream(file) as AsyncIterable<Buffer>) {
    const isFirst = !decoder;
    decoder ??= new TextDecoder(getBOMEncoding(chunk) ?? "utf-8");
    const text = decoder.decode(chunk, { stream: true });
    reader.write(isFirst ? text.trimStart() : text);
  }
  return reader.finish();
}

class JunitReader {
  readonly #parser = new SaxesParser();
  readonly #cases: ReportedCase[] = [];
  readonly #tags: string[] = [];
  readonly #suites: OpenSuite[] = [];
  /** Node's closing comments, such as `fail 3`. */
  readonly #totals = new Map<string, number>();
  readonly #greenSuites: ReportedCase[][] = [];
  #redSuites = 0;
  #statedByRoot = 0;
  #case: ReportedCase | undefined;
  #isTodo = false;
  #takeText: ((text: string) => void) | undefined;

  constructor() {
    this.#parser.on("error", (error) => {
      if (!HARMLESS.test(error.message)) throw error;
    });
    this.#parser.on("opentag", (tag) => this.#open(tag.name, tag.attributes));
    this.#parser.on("closetag", (tag) => this.#close(tag.name));
    this.#parser.on("text", (text) => this.#takeText?.(text));
    this.#parser.on("cdata", (text) => this.#takeText?.(text));
    this.#parser.on("comment", (text) => {
      const [, name, count] = /^ (fail|cancelled|suites) (\d+) $/.exec(text) ?? [];
      if (name) this.#totals.set(name, Number(count));
    });
  }

  write(chunk: string): void {
    this.#parser.write(chunk);
    // saxes holds a text whole until it ends, and has no option against that. One text can be most of a report.
    const pending = this.#parser as unknown as { text: string };
    if (pending.text.length > LONGEST_PENDING_TEXT) pending.text = detached(keepEnds(pending.text));
  }

  finish(): ReportedCase[] {
    this.#parser.close();
    this.#distrustIfFailuresUnlisted(this.#statedByRoot, this.#cases);
    // Node writes a test with subtests as a suite, and drops its own failure. Only the totals show that there was one.
    const total = (name: string): number => this.#totals.get(name) ?? 0;
    const shown = this.#cases.filter(({ status }) => status === "failed").length;
    if (total("fail") + total("cancelled") > shown + Math.max(0, this.#redSuites - total("suites"))) {
      for (const testCase of this.#greenSuites.flat()) {
        testCase.unreliableBecause = "a test with subtests failed, and the report does not say which";
      }
    }
    return this.#cases;
  }

  #open(tag: string, attributes: Attributes): void {
    const parent = this.#tags.at(-1);
    if (!parent && tag !== "testsuites" && tag !== "testsuite") throw new Error(`its root is <${tag}>`);
    if (this.#tags.push(tag) > REPORT_LIMITS.depth) throw new Error(`it nests deeper than ${REPORT_LIMITS.depth}`);
    const isFailure = tag === "failure" || tag === "error";
    const stated = (Number(attributes.failures) || 0) + (Number(attributes.errors) || 0);
    if (!parent && tag === "testsuites") this.#statedByRoot = stated;
    else if (tag === "testsuite") {
      const file = attributes.file ?? attributes.filepath ?? this.#suites.at(-1)?.file;
      this.#suites.push({ name: unescaped(attributes.name), file, verifies: [], stated, from: this.#cases.length });
    } else if (tag === "testcase") {
      if (this.#case) throw new Error("it has a test case inside another");
      this.#case = this.#add(attributes);
      this.#isTodo = false;
    } else if (tag === "property" && attributes.name?.toLowerCase() === "verifies") {
      const values = (this.#case ?? this.#suites.at(-1))?.verifies;
      values?.push(attributes.value ?? "");
      this.#takeText = (text) => values?.push(text);
    } else if (this.#case && parent === "testcase" && (isFailure || tag === "skipped")) {
      this.#isTodo ||= attributes.type === "todo";
      if (this.#isTodo || this.#case.status !== "failed") {
        this.#settle(this.#case, isFailure && !this.#isTodo ? "failed" : "skipped", attributes);
      }
    } else if (isFailure && parent === "testsuite") {
      const suite = Object.assign(this.#add({ name: this.#suites.at(-1)?.name }), { broken: true });
      this.#settle(suite, "failed", attributes);
    }
  }

  #add({ name, classname = "", file, status = "", result = "" }: Attributes): ReportedCase {
    const testCase: ReportedCase = {
      name: unescaped(name),
      status: /^(fail|error)/i.test(status)
        ? "failed"
        : NOT_RUN.test(status) || NOT_RUN.test(result)
          ? "skipped"
          : "passed",
      classname: detached(classname),
      suites: this.#suites.map((suite) => suite.name),
      reportedFile: file ? detached(file) : this.#suites.at(-1)?.file,
      verifies: [],
      message: "",
      detail: "",
    };
    if (this.#cases.push(testCase) > REPORT_LIMITS.cases) throw new Error(`it has over ${REPORT_LIMITS.cases} cases`);
    return testCase;
  }

  #settle(testCase: ReportedCase, status: ReportedCase["status"], { message = "" }: Attributes): void {
    testCase.status = status;
    testCase.message = unescaped(message).slice(0, REPORT_LIMITS.detailCharacters);
    if (status === "failed" && [testCase.name, testCase.classname, message].some((text) => BROKEN.test(text))) {
      testCase.broken = true;
    }
    this.#takeText = (text) => {
      testCase.detail = detached(keepEnds(testCase.detail + text));
    };
  }

  #close(tag: string): void {
    this.#tags.pop();
    this.#takeText = undefined;
    if (tag === "testcase") this.#case = undefined;
    const suite = tag === "testsuite" ? this.#suites.pop() : undefined;
    if (!suite) return;
    const cases = this.#cases.slice(suite.from);
    for (const testCase of cases) testCase.verifies.push(...suite.verifies);
    if (cases.some(({ status }) => status === "failed")) this.#redSuites++;
    else this.#greenSuites.push(cases);
    this.#distrustIfFailuresUnlisted(suite.stated, cases);
  }

  /** Failures that are counted and not listed may be any of these cases. Some runners count a skipped one as failed. */
  #distrustIfFailuresUnlisted(stated: number, cases: readonly ReportedCase[]): void {
    const skipped = cases.filter(({ status }) => status === "skipped").length;
    if (stated <= skipped || cases.some(({ status }) => status === "failed")) return;
    for (const testCase of cases) testCase.unreliableBecause = `its suite counts ${stated} failed tests and lists none`;
  }
}

/** Node escapes quotation marks twice, and some of its versions put a backslash before `#`. */
function unescaped(text = ""): string {
  return detached(text.replaceAll("&quot;", '"').replaceAll("\\#", "#"));
}

/** A copy of a piece of the report. The piece itself would keep all the text around it in memory. */
function detached(text: string): string {
  return Buffer.from(text).toString();
}

/** The message is at the head of a failure's text, and with pytest the location is at its tail. */
function keepEnds(text: string): string {
  const half = REPORT_LIMITS.detailCharacters / 2;
  return text.length <= half * 2 ? text : `${text.slice(0, half)}\n${text.slice(-half)}`;
}
