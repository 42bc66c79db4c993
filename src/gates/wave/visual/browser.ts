import type { Browser } from "playwright-core";
import { checkEnvironment } from "../../../base/environment.ts";
import { messageOf } from "../../../base/errors.ts";
import { findProgram } from "../../../base/programs.ts";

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
