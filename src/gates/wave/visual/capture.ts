import { setTimeout as sleep } from "node:timers/promises";
import type { Browser, Page } from "playwright-core";
import { messageOf } from "../../../base/errors.ts";
import { CONTRAST, METRICS, UNREACHED, WATCH_FOCUS } from "./page-scripts.ts";

interface Contrast {
  faint: { element: string; ratio: number; needed: number }[];
  measured: number;
  unmeasured: number;
}

export interface Capture extends Contrast {
  screenshot: Buffer;
  tree: string;
  trace: string;
  dom: string;
  metrics: Record<string, number>;
  /** Controls that Tab never focused. */
  unreachable: string[];
  errors: string[];
  /** Requests to other hosts. */
  refused: number;
}

const PAGE_TIMEOUT_MS = 120_000;
const SPARE_TABS = 10;

/** Looks at a page, which may reach no server but its own. Gives the reason if it does not load. */
export async function capturePage(browser: Browser, url: string): Promise<Capture | string> {
  const { origin } = new URL(url);
  const context = await browser.newContext({ serviceWorkers: "block", reducedMotion: "reduce" });
  try {
    let refused = 0;
    await context.route(
      (asked) => asked.origin !== origin,
      (route) => {
        refused++;
        return route.abort();
      },
    );
    await context.routeWebSocket(/./, (socket) => socket.close());
    // A script that never yields would hold an evaluation for ever.
    const limit = sleep(PAGE_TIMEOUT_MS, "it never settled", { ref: false });
    const seen = await Promise.race([lookAt(browser, await context.newPage(), url), limit]);
    return typeof seen === "string" ? seen : { ...seen, refused };
  } catch (error) {
    return messageOf(error).split("\n", 1)[0] ?? "";
  } finally {
    await context.close();
  }
}

async function lookAt(browser: Browser, page: Page, url: string): Promise<Omit<Capture, "refused">> {
  const errors: string[] = [];
  page.on("pageerror", ({ message }) => errors.push(message));
  page.setDefaultTimeout(PAGE_TIMEOUT_MS);
  await browser.startTracing(page, { categories: ["devtools.timeline", "blink.user_timing"] });
  let trace: Buffer;
  try {
    const response = await page.goto(url, { waitUntil: "load" });
    if (response && !response.ok()) throw new Error(`the server answered ${response.status()}`);
  } finally {
    trace = await browser.stopTracing();
  }
  const seen = {
    trace: trace.toString(),
    screenshot: await page.screenshot({ fullPage: true, animations: "disabled" }),
    tree: await page.locator("body").ariaSnapshot(),
    dom: await page.content(),
    metrics: await page.evaluate<Record<string, number>>(METRICS),
    ...(await page.evaluate<Contrast>(CONTRAST)),
  };
  const stops = await page.evaluate<number>(WATCH_FOCUS);
  for (let presses = 0; presses < stops + SPARE_TABS; presses++) await page.keyboard.press("Tab");
  return { ...seen, errors, unreachable: await page.evaluate<string[]>(UNREACHED) };
}
