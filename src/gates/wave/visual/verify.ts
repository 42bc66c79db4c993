import type { Capture } from "../../../execution/browser/capture.ts";
import { byExitCode } from "../../../execution/checks/command.ts";
import type { WaveVisual } from "../../../generated/wave.ts";
import { recordCommand } from "../commands.ts";
import { meets } from "../read/demands.ts";
import { fieldValue } from "../read/fields.ts";
import { fromRoot } from "../read/task.ts";
import type { Context, Fault } from "../sheet.ts";

const VISUAL = { id: "visual", description: "Visual verification", tier: 1 } as const;
const MOST_LISTED = 10;

/** Looks at the wave's page in a real browser. Undefined for a wave that has no page. A missing tool blocks nothing. */
export async function verifyVisually(context: Context): Promise<WaveVisual | undefined> {
  const { run, sheet, wave, task, modes } = context;
  const { root, settings } = run.project;
  const declared = fieldValue(wave.fields, "serve");
  const server = fieldValue(wave.fields, "server");
  if (!declared && !server && !modes.includes("Review") && !modes.includes("Demonstration")) return undefined;
  const pages = server ? [declared ?? "/"] : declared ? [fromRoot(root, task.layout.home, declared)] : pagesOf(context);
  const notRun = (reason: string): WaveVisual => {
    sheet.skip(VISUAL, `NOT-RUN, since ${reason}`);
    return { result: "NOT-RUN", reason };
  };
  if (pages.length === 0) {
    return /\b(?:web|visual)/i.test(task.card.target)
      ? notRun("the wave names no page; add **serve:** to it")
      : undefined;
  }

  const { capturePage, openBrowser } = await import("../../../execution/browser/capture.ts");
  const browser = await openBrowser(settings.wave?.browser);
  if (typeof browser === "string") return notRun(browser);
  try {
    await run.executor.reset();
    if (settings.build)
      recordCommand(context, "build", "The build", byExitCode(await run.executor.exec(settings.build)));
    if (sheet.hasFailed) return notRun("the build failed");
    const { folder } = await run.executor.workspace();
    const { serveByCommand, serveFiles } = await import("./serve.ts");
    const look = (url: string): Promise<Capture | string> => capturePage(browser, url);
    const captures = new Map<string, Capture | string>();
    for (const page of pages) {
      run.progress(`Looking at ${page} in a browser`);
      captures.set(page, await (server ? serveByCommand(context, server, page, look) : serveFiles(folder, page, look)));
    }
    record(context, captures);
    return { result: sheet.hasFailed ? "FAIL" : "PASS" };
  } finally {
    await browser.close();
  }
}

function pagesOf({ wave }: Context): string[] {
  return wave.outputs
    .filter(({ action, path }) => action !== "delete" && /^[^*]+\.html?$/i.test(path))
    .map(({ path }) => path);
}

function record(context: Context, captures: ReadonlyMap<string, Capture | string>): void {
  const { run, sheet } = context;
  const loaded = [...captures].flatMap(([page, capture]) =>
    typeof capture === "string" ? [] : [{ page, ...capture }],
  );
  const evidence = loaded.flatMap(({ page, screenshot, tree, trace, dom }) => [
    run.evidence.addBinary(`screenshot of ${page}`, screenshot, "png"),
    run.evidence.add("file", `accessibility tree of ${page}`, tree),
    run.evidence.add("file", `performance trace of ${page}`, trace),
    run.evidence.add("file", `DOM of ${page}`, dom),
  ]);
  const seen = loaded.map(
    ({ page, metrics, measured }) => `${page}: contrast of ${measured} texts, keyboard, ${JSON.stringify(metrics)}`,
  );
  sheet.record(
    VISUAL,
    seen.join("; "),
    [...captures].flatMap(([page, capture]) => faultsOf(context, page, capture)),
    evidence,
  );
  for (const { page, unmeasured, refused } of loaded) {
    if (unmeasured > 0) sheet.unseen.push(`${page}: the contrast of ${unmeasured} texts over images was not measured.`);
    if (refused > 0)
      sheet.unseen.push(`${page}: ${refused} requests to other hosts were refused, and count in no budget.`);
  }
}

function faultsOf({ budgets }: Context, page: string, capture: Capture | string): Fault[] {
  if (typeof capture === "string") {
    const fix = "The built page should load from that path.";
    return [{ severity: "P1", location: page, summary: `${page} did not load: ${capture}.`, fix }];
  }
  const faults: Fault[] = [];
  const add = (summary: string, fix: string, severity: Fault["severity"] = "P0"): void =>
    void faults.push({ severity, summary, fix, location: page });
  for (const { element, ratio, needed } of capture.faint.slice(0, MOST_LISTED)) {
    const fix = `It should have at least ${needed}:1. Change its colour or its background.`;
    add(`Contrast: ${element} has a ratio of ${ratio}:1.`, fix);
  }
  const focus = "Every control should take focus. Use a button or a link, and trap no focus.";
  for (const element of capture.unreachable.slice(0, MOST_LISTED))
    add(`Keyboard: Tab never reaches ${element}.`, focus);
  for (const budget of budgets) {
    const figure = capture.metrics[budget.metric];
    if (figure === undefined || !meets(figure, budget))
      add(`Budget: ${budget.metric} is ${figure}.`, `The page should keep to ${budget.text}.`);
  }
  for (const message of capture.errors.slice(0, MOST_LISTED))
    add(`The page threw: ${message}`, "Its scripts should run without error.", "P1");
  return faults;
}
