import fs from "node:fs";
import path from "node:path";
import MarkdownIt from "markdown-it";
import { globSync } from "tinyglobby";
import { expect, it } from "vitest";
import { PROJECT } from "../support/repo.ts";

const read = (file) => fs.readFileSync(path.resolve(PROJECT, file), "utf8");
const parse = (file) => new MarkdownIt().parse(read(file), {});

/** As GitHub makes them. */
function anchors(file) {
  const titles = parse(file).filter((_, index, all) => all[index - 1]?.type === "heading_open");
  return titles.map(({ content }) =>
    content
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

it("has no link that leads nowhere", () => {
  const pages = globSync(["*.md", "docs/*.md", "examples/*/README.md"], { cwd: PROJECT, absolute: true });
  const broken = pages.flatMap((page) => {
    const links = parse(page).flatMap(({ children }) => children ?? []);
    const targets = links.flatMap((token) => token.attrGet("href") ?? token.attrGet("src") ?? []);
    return targets
      .filter((target) => {
        if (/^https?:/.test(target)) return false;
        const [name, anchor] = target.split("#");
        const file = name ? path.resolve(path.dirname(page), decodeURI(name)) : page;
        return !fs.existsSync(file) || (anchor !== undefined && !anchors(file).includes(anchor));
      })
      .map((target) => `${path.relative(PROJECT, page)}: ${target}`);
  });
  expect(broken).toEqual([]);
});

it("is named in messages, comments and examples only by pages that exist", () => {
  const files = globSync(["src/**/*.ts", "schemas/**", "action.yml", "examples/github-actions/*"], { cwd: PROJECT });
  const named = files.flatMap((file) => read(file).match(/(?<![\w/])docs\/[a-z-]+\.md/g) ?? []);
  expect(named).toContain("docs/done.md");
  // Help texts use docs/spec.md as an example of a user's own file.
  expect(named.filter((page) => page !== "docs/spec.md" && !fs.existsSync(path.join(PROJECT, page)))).toEqual([]);
});

it("names only source files that exist, on the page for contributors", () => {
  const named = read("docs/contributing.md").match(/(?<=`)[\w-]+\/[\w./-]+\.(ts|json)(?=`)/g);
  expect(named.length).toBeGreaterThan(10);
  const exists = (file) => [".", "src"].some((folder) => fs.existsSync(path.join(PROJECT, folder, file)));
  expect(named.filter((file) => !exists(file))).toEqual([]);
});
