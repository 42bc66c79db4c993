import path from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { receiptPath } from "../../../src/ledger/paths.ts";
import { sealReceipt } from "../../../src/ledger/receipt.ts";
import { checksFor, featureRepo } from "../../support/feature.ts";
import { findProgram } from "../../support/programs.ts";
import { tempFolder } from "../../support/repo.ts";
import { HOSTILE, mixedRepo } from "./support.ts";

const CHROMIUM = findProgram("chromium");
const playwright = await import("playwright-core").catch(() => undefined);

describe.skipIf(!CHROMIUM || !playwright)("the HTML report in Chromium", () => {
  let browser;
  let url;
  let brokeAt;

  async function written(repo) {
    const file = path.join(tempFolder(), "report.html");
    await repo.verdict("report", "--format", "html", "--output", file);
    return pathToFileURL(file).href;
  }

  /** `noise` collects errors, policy violations and every request for something other than the page. */
  async function open(address, options = {}) {
    const page = await browser.newPage({ offline: true, ...options });
    const noise = [];
    page.on("console", (message) => noise.push(message.text()));
    page.on("pageerror", (error) => noise.push(error.message));
    page.on("request", (request) => request.url() === address || noise.push(request.url()));
    await page.goto(address);
    return { page, noise, shown: () => page.locator(".subject:visible .name").allInnerTexts() };
  }

  beforeAll(async () => {
    const mixed = await mixedRepo();
    [url, brokeAt] = [await written(mixed.repo), mixed.brokeAt];
    const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
    browser = await playwright.chromium.launch({ executablePath: CHROMIUM, args });
  });
  afterAll(() => browser?.close());

  it("opens on the totals and their history, shows when a criterion broke, and fills only what holds", async () => {
    const { page, noise } = await open(url);
    expect(await page.locator("h1").innerText()).toBe("3 of 8 criteria pass, and 1 fails.");
    expect(await page.locator("#warning").innerText()).toContain("1 spec has a problem");
    expect(await page.locator(".tile").allTextContents()).toEqual([
      "0 proven",
      "3 unproven",
      "1 failing",
      "2 to verify",
      "2 open",
    ]);
    expect(await page.locator("#trend title").allTextContents()).toEqual([
      expect.stringMatching(/: 3 unproven$/),
      expect.stringMatching(new RegExp(`${brokeAt}: 5 unproven, 1 failing$`)),
    ]);
    expect(await page.locator(".subject", { hasText: "feature partial" }).locator(".aside").innerText()).toBe(
      "1 unproven, 1 open",
    );
    expect(await page.locator("section > h2").allTextContents()).toEqual([
      "Needs attention",
      "To verify",
      "Holding",
      "Nothing decided yet",
    ]);
    const row = page.locator('tr[data-id="broken#ac:totals"]');
    expect(await row.innerText()).toMatch(new RegExp(`Broke at ${brokeAt}[^]*by a check`));
    expect(await row.locator("button").allInnerTexts()).toEqual(["✓", "✕"]);
    const unsound = page.locator(".subject:is([data-state=stale], [data-state=never], [data-state=damaged])");
    expect([await unsound.count(), await unsound.locator(".holds, .badge.proven, .badge.unproven").count()]).toEqual([
      3, 0,
    ]);
    const colours = await page.evaluate(`["proven", "unproven", "failing", "unverified", "waived", "open"]
      .map((name) => getComputedStyle(document.querySelector("footer ." + name)).color)`);
    expect([new Set(colours).size, noise]).toEqual([6, []]);
  });

  it("opens evidence with one click, and keeps it as text", async () => {
    const { page, noise } = await open(url);
    await page.locator('tr[data-id="broken#ac:totals"]').locator(".holds").click();
    expect(await page.locator("dialog pre").innerText()).toContain(HOSTILE);
    expect(await page.locator("dialog").innerText()).toContain("This verdict holds now.");
    await page.keyboard.press("Escape");
    await page.locator('tr[data-id="damaged#ac:works"]').locator("button").click();
    expect(await page.locator("dialog").innerText()).toContain("is missing or damaged");
    expect([await page.locator("img").count(), await page.evaluate("window.broken"), noise]).toEqual([
      0,
      undefined,
      [],
    ]);
  });

  it("filters by state, words and decider", async () => {
    const { page, shown } = await open(url);
    await page.locator(".tile.failing").click();
    expect([await shown(), await page.locator("tr[data-by]:visible").count()]).toEqual([["feature broken"], 1]);
    await page.locator(".tile.failing").click();
    await page.fill("#search", "HOLDS  ac:later partial");
    expect([await shown(), await page.locator("tr[data-by]:visible").count()]).toEqual([["feature partial"], 1]);
    await page.fill("#search", "");
    await page.selectOption("#by", "check");
    expect(await shown()).toEqual(["feature broken", "feature partial", "feature good"]);
    expect(await page.locator("#shown").innerText()).toBe("4 criteria in 3 specs");
  });

  it("works by keyboard alone", async () => {
    const { page } = await open(url);
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await press("/");
    await page.keyboard.type("broken");
    await press("Tab", "Tab", "Tab", "ArrowDown", "ArrowLeft", "Enter");
    expect(await page.locator("dialog").innerText()).toMatch(/pass\s*broken#ac:totals.*This is history/s);
    await press("Escape", "End");
    expect(await page.locator(":focus").getAttribute("aria-label")).toBe(`fail at ${brokeAt}`);
  });

  it("follows the colour scheme, and fits a phone", async () => {
    const backgrounds = [];
    for (const colorScheme of ["light", "dark"]) {
      const { page } = await open(url, { colorScheme, viewport: { width: 375, height: 700 } });
      backgrounds.push(await page.evaluate("getComputedStyle(document.body).backgroundColor"));
      expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(375);
    }
    expect(backgrounds).toEqual(["rgb(246, 247, 249)", "rgb(16, 19, 24)"]);
  });

  it("bounds a long history and long evidence, and says so", async () => {
    const repo = featureRepo({
      criteria: [..."abcde", "adds"],
      claimed: ["adds"],
      settings: checksFor({ adds: "seq 1 100000; false" }),
    });
    let [last] = (await repo.verdict("verify", "shop/cart", "--json")).json.receipts;
    for (let run = 10; run < 39; run++) {
      const { digest, ...body } = last;
      last = sealReceipt({ ...body, id: `rerun000${run}`, parents: [digest] });
      repo.write({ [receiptPath(last)]: last });
    }
    const { page } = await open(await written(repo));
    expect(await page.locator("#abridged").innerText()).toMatch(/20 runs.*leaves out 10\..*1 evidence file/);
    expect(await page.locator("tr[data-by]:visible button").count()).toBe(20);
    await page.click(".more");
    expect(await page.locator("tr[data-by]:visible").count()).toBe(6);
    await page.locator("tr[data-category=failing] .holds").click();
    expect(await page.locator("dialog pre").innerText()).toMatch(/characters left out here.*\n100000/s);
  });
});
