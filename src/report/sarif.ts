import { version } from "../../package.json";
import { unique } from "../base/collections.ts";
import { sha256 } from "../base/digest.ts";
import { oneLine } from "../base/text.ts";
import { receiptPath } from "../ledger/paths.ts";
import { SETTINGS_FILE } from "../project/settings.ts";
import type { ReportedSubject } from "./overview.ts";
import { type Problem, problemsOf } from "./problems.ts";
import { NO_SUBJECTS } from "./wording.ts";

type Rule = Exclude<Problem["state"], "incomplete"> | "finding" | "empty";

const RULES: Record<Rule, string> = {
  fail: "A criterion or a gate failed",
  error: "A criterion could not be decided",
  unmapped: "Nothing claims this criterion",
  blocked: "The verdict waits for a person or a service",
  stale: "The last verdict no longer holds",
  never: "The subject has never been verified",
  damaged: "A receipt or its evidence is damaged",
  finding: "A gate or a reviewer raised a finding",
  empty: "There is nothing to verify",
};

/** SARIF 2.1.0. Its readers take no result for a pass, so every other state gives an error. */
export function sarifReport(subjects: readonly ReportedSubject[]): string {
  const results =
    subjects.length > 0 ? subjects.flatMap(resultsOf) : [result("empty", "empty", NO_SUBJECTS, [SETTINGS_FILE])];
  const rules = Object.entries(RULES).map(([id, text]) => ({ id, shortDescription: { text } }));
  const log = {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [{ tool: { driver: { name: "verdict", version, rules } }, results }],
  };
  return `${JSON.stringify(log, null, 2)}\n`;
}

function resultsOf(subject: ReportedSubject): object[] {
  const { receipt, freshness } = subject;
  const name = `${subject.gate} ${subject.subject}`;
  // Code scanning drops a result that has no place.
  const placed = (locations: string[]): string[] => {
    const usable = locations.filter((location) => !/^\/|^\w+:\/\/|(^|\/)\.\.\/|^:|^$/.test(location));
    return usable.length > 0 ? usable : [receipt ? receiptPath(receipt) : SETTINGS_FILE];
  };
  const problems = problemsOf(subject).map(({ criterion = name, state, message, locations, rerun }) =>
    result(state, `${name} ${criterion}`, `${criterion}: ${message} Rerun: ${rerun}`, placed(locations)),
  );
  const findings = (freshness === "current" ? (receipt?.findings ?? []) : []).map(({ severity, summary, location }) =>
    result("finding", `${name} ${summary}`, `${name}: ${severity}: ${summary}`, placed([location ?? ""])),
  );
  return [...problems, ...findings];
}

function result(ruleId: string, identity: string, message: string, places: string[]): object {
  const [first, ...related] = unique(places).map(locationOf);
  // In a message, `{0}` is a placeholder and `[text](target)` is a link.
  const text = oneLine(message).replace(/[{}]/g, "$&$&").replaceAll("](", "] (");
  return {
    ruleId,
    level: ruleId === "finding" ? "warning" : "error",
    message: { text },
    locations: [first],
    ...(related.length > 0 && { relatedLocations: related.map((location, index) => ({ id: index + 1, ...location })) }),
    partialFingerprints: { "verdict/v1": sha256(identity) },
  };
}

function locationOf(place: string): object {
  const [suffix = "", line = 1] = /:(\d{1,9})(?:[:-]\d+)?$/.exec(place) ?? [];
  // The trip through bytes mends a lone surrogate, which cannot be encoded.
  const file = Buffer.from(place.slice(0, place.length - suffix.length)).toString();
  const artifactLocation = { uri: file.split("/").map(encodeURIComponent).join("/"), uriBaseId: "%SRCROOT%" };
  return { physicalLocation: { artifactLocation, region: { startLine: Math.max(1, Number(line)) } } };
}
