import { setTimeout as sleep } from "node:timers/promises";
import type { Browser, Page } from "playwright-core";
import { checkEnvironment } from "../../base/environment.ts";
import { messageOf } from "../../base/errors.ts";
import { findProgram } from "../../base/programs.ts";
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

const PROGRAMS = [
  ...["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"],
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
];
// The browser has no business with any host but our own server.
const FLAGS = [
  ...["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"],
  ...["--disable-component-update", "--disable-sync", "--no-proxy-server"],
  "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/** A headless browser, or the reason why there is none. */
export async function openBrowser(configured: string | undefined): Promise<Browser | string> {
  const executablePath = (configured ? [configured] : PROGRAMS).map((name) => findProgram(name)).find(Boolean);
  if (!executablePath)
    return `no browser was found: install Chromium, or ${configured ? "correct" : "set"} wave.browser`;
  const playwright = await import("playwright-core").catch(() => undefined);
  if (!playwright) return "the optional package playwright-core is not installed";
  try {
    // Signals are left to the command, which ends a run in its own way.
    const signals = { handleSIGINT: false, handleSIGTERM: false, handleSIGHUP: false };
    return await playwright.chromium.launch({ executablePath, args: FLAGS, env: checkEnvironment(), ...signals });
  } catch (error) {
    return `the browser did not start (${messageOf(error).split("\n", 1)[0]})`;
  }
}
