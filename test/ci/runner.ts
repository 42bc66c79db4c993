import fs from "node:fs";
import path from "node:path";
import { execa } from "execa";
import { parse } from "yaml";
import { CLI, PROJECT, TestRepo, tempFolder } from "../support/repo.ts";

const action = parse(fs.readFileSync(path.join(PROJECT, "action.yml"), "utf8"));

/** As much of GitHub's expressions as the action uses: paths, comparisons, `&&`, `||` and `cancelled()`. */
function evaluate(expression, context) {
  const lookUp = (name) => name.split(".").reduce((value, key) => value?.[key], context) ?? "";
  const code = expression.replace(/'[^']*'|[a-z]+(?:\.[\w-]+)+/g, (word) =>
    word.startsWith("'") ? word : JSON.stringify(lookUp(word)),
  );
  return new Function("cancelled", `return ${code}`)(() => false);
}

/**
 * Runs the action's own steps as GitHub's runner would. The built command takes the place of the install step, unless
 * `package` is given. A step that uses another action is only noted, under `uses`.
 */
export async function runAction(repo, { inputs = {}, event = {}, token = "", env = {} } = {}) {
  const temp = new TestRepo(tempFolder()).write({ summary: "", path: "", "event.json": event });
  const runner = { temp: temp.root, os: "Linux", environment: "self-hosted" };
  const context = { github: { event, token }, runner, steps: {}, inputs: {} };
  const expand = (text) => text.replace(/\$\{\{ (.*?) \}\}/g, (_, expression) => evaluate(expression, context));
  const expandAll = (record = {}) =>
    Object.fromEntries(Object.entries(record).map(([key, text]) => [key, expand(text)]));
  for (const [name, input] of Object.entries(action.inputs))
    context.inputs[name] = inputs[name] ?? expand(input.default);
  if (!inputs.package)
    fs.writeFileSync(temp.path("verdict"), `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`, { mode: 0o755 });

  const job = { status: 0, log: "", uses: [] };
  for (const step of action.runs.steps) {
    const condition = step.if?.replace(/^\$\{\{|\}\}$/g, "") ?? "true";
    if ((job.status !== 0 && !condition.includes("cancelled()")) || !evaluate(condition, context)) continue;
    if (step.uses) job.uses.push({ name: step.uses.split("@")[0], ...expandAll(step.with) });
    if (step.uses || (step.name === "Install verdict" && !inputs.package)) continue;
    temp.write({ output: "" });
    const { exitCode, all } = await execa("bash", ["--noprofile", "--norc", "-eo", "pipefail", "-c", step.run], {
      cwd: expand(step["working-directory"] ?? repo.root),
      reject: false,
      all: true,
      env: {
        PATH: [...temp.read("path").split("\n").filter(Boolean), temp.root, process.env.PATH].join(":"),
        RUNNER_TEMP: temp.root,
        GITHUB_ACTIONS: "true",
        GITHUB_ACTION_PATH: PROJECT,
        GITHUB_WORKSPACE: repo.root,
        GITHUB_EVENT_PATH: temp.path("event.json"),
        GITHUB_STEP_SUMMARY: temp.path("summary"),
        GITHUB_OUTPUT: temp.path("output"),
        GITHUB_PATH: temp.path("path"),
        ...env,
        ...expandAll(step.env),
      },
    });
    const outputs = [...temp.read("output").matchAll(/^(.*?)=(.*)$/gm)].map(([, name, value]) => [name, value]);
    context.steps[step.id] = { outputs: Object.fromEntries(outputs) };
    job.status ||= exitCode;
    job.log += all;
  }
  const sarifFile = expand(action.outputs["sarif-file"].value);
  const sarif = sarifFile ? JSON.parse(fs.readFileSync(sarifFile, "utf8")).runs[0] : undefined;
  return { ...job, result: expand(action.outputs.result.value), summary: temp.read("summary"), sarif };
}
