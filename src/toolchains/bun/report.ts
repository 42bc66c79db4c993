import { SaxesParser } from "saxes";

type Attributes = Record<string, string | undefined>;

export interface BunProblem {
  type: string;
  message: string;
  detail: string;
  /** It was thrown outside the test that was running then. */
  uncaught: boolean;
}

/** A test of bun's report or, without a `line`, a failed hook or an error between tests. */
export interface BunCase {
  name: string;
  /** From the folder in which bun ran. */
  file: string;
  line?: number;
  /** Its groups, from the file inward. Each is one object for all of its members, as two may share a name. */
  groups: { name: string }[];
  assertions: number;
  durationMs: number;
  failure?: BunProblem;
  /** The failures of attempts before the last. */
  earlier: BunProblem[];
  skipped?: "skip" | "todo";
}

/** Reads bun's JUnit report, which says more than the common format. It throws on one that is cut off. */
export function parseBunReport(xml: string): BunCase[] {
  const cases: BunCase[] = [];
  const groups: BunCase["groups"] = [];
  let problem: BunProblem | undefined;
  const parser = new SaxesParser();
  parser.on("error", (error) => {
    // bun copies control characters from messages into the report.
    if (!/disallowed character|malformed character entity/.test(error.message)) throw error;
  });
  parser.on("opentag", ({ name: tag, attributes }: { name: string; attributes: Attributes }) => {
    const current = cases.at(-1);
    if (tag === "testsuite") groups.push({ name: attributes.name ?? "" });
    else if (tag === "testcase") cases.push(toCase(attributes, [...groups]));
    else if (current && tag === "skipped") current.skipped = attributes.message === "TODO" ? "todo" : "skip";
    else if (current && /(failure|error)$/i.test(tag)) {
      const { type = "", message = type, uncaught } = attributes;
      problem = { type, message: message.trim() || "failed", detail: "", uncaught: uncaught === "true" };
      if (/^(flaky|rerun)/.test(tag)) current.earlier.push(problem);
      else current.failure ??= problem;
    }
  });
  parser.on("text", (text) => {
    if (problem) problem.detail += text;
  });
  parser.on("closetag", ({ name: tag }) => {
    problem = undefined;
    if (tag === "testsuite") groups.pop();
  });
  parser.write(xml).close();
  return cases;
}

function toCase({ name = "", file, line, assertions, time }: Attributes, groups: BunCase["groups"]): BunCase {
  return {
    name,
    file: file ?? groups[0]?.name ?? "",
    line: line ? Number(line) : undefined,
    groups,
    assertions: Number(assertions ?? 0),
    durationMs: Number(time ?? 0) * 1000,
    earlier: [],
  };
}
