import { execa } from "execa";
import { describe, expect, it } from "vitest";
import { criteria, suggest } from "../../../src/index.ts";
import { toStems } from "../../../src/specs/bindings/suggest/terms.ts";
import { PROJECT, tempRepo } from "../../support/repo.ts";

const shop = () =>
  tempRepo({
    "spec.md":
      "## Acceptance Criteria\n- AC-1: Totals include taxes\n- AC-2: Expired coupons are refused\n- AC-3: Zebras\n- AC-4: Adds\n",
    "test/cart.test.js": `describe("cart", () => {
  it("spec.md#ac-4 adds", () => {});
  it("shows the total", () => {});
  it("includes tax in the total", () => {});
  it.todo("refuses expired coupons");
  it("case 7", () => expect(applyCoupon(expiredCode)).toBe(false));
});\n`,
  });

describe("suggestions", () => {
  it("take names apart, in any script", () => {
    expect(toStems("test_parseHTMLFiles should 合計")).toEqual(["pars", "html", "file", "合", "計"]);
  });

  it("rank tests for the unbound criteria by title and body, and bind nothing", async () => {
    const repo = shop();
    const { suggestions } = await suggest({ cwd: repo.root, subjects: ["spec.md"] });
    expect(suggestions.map(({ criterion, tests }) => [criterion, tests.map(({ id }) => id.split(" > ")[1])])).toEqual([
      ["spec.md#ac-1", ["includes tax in the total", "shows the total"]],
      ["spec.md#ac-2", ["case 7"]],
      ["spec.md#ac-3", []],
    ]);
    expect(repo.git("status", "--short")).toBe("");
    await expect(suggest({ cwd: repo.root })).rejects.toThrow("No spec is known");
  });

  it("begin with what was called done", async () => {
    const repo = shop();
    repo.write({ "spec.md": "## Acceptance Criteria\n- [ ] AC-1: Totals include taxes\n- [x] AC-2: Coupons expire\n" });
    const { suggestions } = await suggest({ cwd: repo.root, subjects: ["spec.md"] });
    expect(suggestions.map(({ criterion }) => criterion)).toEqual(["spec.md#ac-2", "spec.md#ac-1"]);
  });

  it("offer nothing for a criterion that only shares a word with a test", async () => {
    const repo = shop();
    repo.write({
      "spec.md": "## Acceptance Criteria\n- AC-1: A gift card's remaining balance is emailed monthly with the cart\n",
    });
    expect((await repo.verdict("bind", "--suggest", "spec.md")).stdout).toContain("No test fits 1 unbound criterion");
  });

  it.runIf(process.platform === "linux")("take one key each on a terminal, and one to undo", async () => {
    const repo = shop();
    const command = `"${process.execPath}" "${PROJECT}/dist/verdict.js" bind --suggest spec.md`;
    const picker = execa("script", ["-qec", command, "/dev/null"], { cwd: repo.root, env: repo.env });
    const keys = ["x2", "u", "1", "\r"];
    for await (const line of picker) if (line.includes("q quit")) picker.stdin.write(keys.shift() ?? "q");
    const { criteria: listed } = await criteria({ cwd: repo.root, subjects: ["spec.md"] });
    expect(listed.slice(0, 2).map(({ tests }) => tests)).toEqual([
      ["test/cart.test.js::cart > includes tax in the total"],
      [],
    ]);
  });
});
