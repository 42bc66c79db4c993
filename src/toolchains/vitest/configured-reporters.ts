import fs from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { type Reporter, type ReporterSetting, type Vitest, viteConfig } from "./api.ts";

type ReporterClass = new (options: object) => Reporter;

/** A `--reporter` flag replaces the reporters of the configuration, so they are started here. */
export async function restoreConfiguredReporters(vitest: Vitest): Promise<void> {
  const configured = [viteConfig(vitest).test?.reporters ?? []].flat() as ReporterSetting[];
  for (const setting of configured.length > 0 ? configured : ["default"]) {
    const reporter = await createReporter(vitest, setting);
    vitest.reporters.push(reporter);
    await reporter.onInit?.(vitest);
  }
}

async function createReporter(vitest: Vitest, setting: ReporterSetting): Promise<Reporter> {
  if (typeof setting === "object" && !Array.isArray(setting)) return setting;
  const [name, options = {}] = typeof setting === "string" ? [setting] : setting;
  const builtIn = (await builtInReporters())[name];
  if (builtIn) return new builtIn(options);
  const id = name === "html" ? "@vitest/ui/reporter" : name;
  const custom = (await (vitest.import?.(id) ?? vitest.runner.executeId(id))) as { default: ReporterClass };
  return new custom.default(options);
}

async function builtInReporters(): Promise<Record<string, ReporterClass>> {
  const { resolve } = createRequire(fs.realpathSync(process.argv[1] ?? ""));
  const load = (id: string) => import(pathToFileURL(resolve(id)).href);
  return (await load("vitest/node")).ReportersMap ?? (await load("vitest/reporters")).ReportersMap;
}
