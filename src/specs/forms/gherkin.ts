import type { Fence } from "../../base/markdown/document.ts";
import { readFragment } from "./feature.ts";
import { type Reading, STEP } from "./item.ts";

const LANGUAGES = ["gherkin", "feature", "cucumber"];
const PLAIN = ["", "text", "txt", "plaintext"];
const KEYWORD = /^\s*(feature|rule|background|scenario outline|scenario template|scenario|example)(?: \d+)? ?:(.*)$/i;

interface Block {
  keyword: string;
  title: string;
  line: number;
  lines: string[];
}

/**
 * Each scenario in a Gherkin fence, with its Background. An outline and its examples are one criterion.
 * English is split here, since Cucumber's parser refuses what people write in prose, such as "Scenario 2:".
 */
export function readGherkin(reading: Reading): void {
  let [feature, rule] = ["", ""];
  let backgrounds: { text: string; rule: string }[] = [];
  for (const fence of reading.document.fences.filter((each) => reading.isFree(each) && isGherkin(each))) {
    const blocks = blocksOf(fence);
    if (blocks.every(({ keyword }) => keyword === "")) {
      readOtherFence(reading, fence);
      continue;
    }
    for (const { keyword, title, line, lines } of blocks) {
      const text = lines.join("\n").trim();
      if (keyword === "feature") [feature, rule, backgrounds] = [title, "", []];
      else if (keyword === "rule") [rule, backgrounds] = [title, backgrounds.filter((each) => each.rule === "")];
      else if (keyword === "background") backgrounds.push({ text, rule });
      else if (keyword !== "" || lines.some((each) => STEP.test(each))) {
        const under = [feature || reading.topicOf(fence.line), rule || []].flat();
        const setting = backgrounds.map((each) => each.text).join("\n") || undefined;
        const words = (keyword && lines.slice(1).join("\n").trim()) || text;
        reading.add({
          line,
          end: line,
          text,
          words,
          title: title || text,
          under,
          setting,
          premise: setting,
          isScenario: true,
        });
      }
    }
    reading.take(fence);
  }
}

/** Another language's scenarios. Failing that, as with bare steps, the fence is one criterion. */
function readOtherFence(reading: Reading, fence: Fence): void {
  const text = fence.content.trim();
  const whole = { title: text, under: reading.topicOf(fence.line) };
  const scenarios = readFragment(fence.content);
  if (scenarios.length === 0) reading.add({ line: fence.line, end: fence.end, text, ...whole, isScenario: true });
  for (const scenario of scenarios) {
    const line = fence.line + scenario.line;
    const under = scenario.under.length > 0 ? scenario.under : whole.under;
    reading.add({ ...scenario, line, end: line, under, formerly: scenarios.length === 1 ? whole : undefined });
  }
  reading.take(fence);
}

export function isGherkin({ language, content }: Fence): boolean {
  if (LANGUAGES.includes(language)) return content.trim() !== "";
  return PLAIN.includes(language) && /^[ \t]*(?:given|when) /im.test(content) && /^[ \t]*then /im.test(content);
}

function blocksOf({ content, line }: Fence): Block[] {
  const blocks: Block[] = [{ keyword: "", title: "", line: line + 1, lines: [] }];
  let isQuoted = false;
  for (const [offset, text] of content.split("\n").entries()) {
    if (/^\s*"""\w*\s*$/.test(text)) isQuoted = !isQuoted;
    if (!isQuoted && /^\s*[#@]/.test(text)) continue;
    const [, keyword, title = ""] = (isQuoted ? null : KEYWORD.exec(text)) ?? [];
    if (keyword)
      blocks.push({ keyword: keyword.toLowerCase(), title: title.trim(), line: line + 1 + offset, lines: [] });
    blocks.at(-1)?.lines.push(isQuoted ? text : text.trim());
  }
  return blocks;
}
