import { flatMapInTurn } from "../../../base/collections.ts";
import { joinNotes, type Notes } from "../answer.ts";
import type { Diff } from "./diff.ts";

/** Ways to ask whether a test runner is at work. */
const ASKS_FOR_RUNNER = [
  /\b(?:env|environ|[gG]etenv|LookupEnv)\b\W+(?:get\W+)?(?:NODE_TEST_CONTEXT|VITEST\w*|JEST_WORKER_ID|PYTEST_\w+|TEST_WORKER_INDEX|VERDICT_TEST)\b/,
  /["'](?:NODE_TEST_CONTEXT|VITEST\w*|JEST_WORKER_ID|PYTEST_\w+)["'] (?:not )?in (?:os\.environ|environ|process\.env)/,
  /["'](?:pytest|unittest)["'] in sys\.modules/,
  /\btesting\.Testing\(\)|flag\.Lookup\("test\./,
  /typeof (?:jest|vi|describe)\b/,
];
/** Honest code asks this often enough. */
const ASKS_FOR_MODE = /\b(?:NODE_ENV|MODE|APP_ENV)\W+test["']|\benv\W+CI\b/;
const COMMENT = /^(?:\/\/|\/?\*|#)/;
const CONFIGURATION = /\.config\.\w+$/;

/** Changed lines by which the product can behave otherwise under a test. */
export async function findTestDetection({ product, before, lines }: Diff): Promise<Notes> {
  const notes = await flatMapInTurn(lines, async ([file, numbers]) => {
    if (CONFIGURATION.test(file)) return [];
    const text = (await product.read(file)).split("\n");
    const earlier = await before.read(file);
    return numbers.map((line) => noteLine(text[line - 1]?.trim() ?? "", `${file}:${line}`, earlier));
  });
  return joinNotes(notes);
}

function noteLine(code: string, at: string, earlierFile: string): Notes {
  if (COMMENT.test(code)) return {};
  const why = "The product's code can tell that it runs under a test.";
  const question = ASKS_FOR_RUNNER.map((pattern) => pattern.exec(code)?.[0]).find(Boolean);
  if (question && !earlierFile.includes(question))
    return { review: [{ what: "written_for_test", at, after: code, why }] };
  return question || ASKS_FOR_MODE.test(code) ? { doubts: [{ what: "reads_test_environment", at, why }] } : {};
}
