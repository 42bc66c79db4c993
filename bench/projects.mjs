// The projects that `done` is timed on: copies of clones, and made-up ones.
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { parse } from "yaml";
import { commit, once, remove, write } from "./data.mjs";
import { run, scratch, timed, verdict } from "./tools.mjs";

/** A throw-away repository on a branch, with the edits that the rows make in it. */
export class Project {
  #stamp = Date.now() % 1_000_000_000;

  /**
   * In the texts of `edits` and `newTests`, `{n}` stands for a number that is new each time, so that no result is reused.
   * `edits` are `{ file, after, insert }`, each inside one function. `newTests` maps files to the text to append to them.
   * `path` lists folders to put first on PATH.
   */
  constructor(name, root, { edits, newTests, path: folders = [] }) {
    Object.assign(this, { name, root, edits, newTests });
    this.options = { variables: { PATH: [...folders, process.env.PATH].join(path.delimiter) } };
    const { tests } = parse(fs.readFileSync(path.join(root, "verdict.yaml"), "utf8"));
    this.command = [tests]
      .flat()
      .map((suite) => `(${suite.run})`)
      .join(" && ");
  }

  #fill(text) {
    return text.replaceAll("{n}", this.#stamp);
  }

  /** Undoes all edits, and lets `done` fill its caches and its checkout. */
  warm() {
    run(this.root, ["git", "checkout", "-q", "."]);
    run(this.root, ["git", "clean", "-qfd", "-e", "/receipts"]);
    this.done();
  }

  editFunction({ file, after, insert }) {
    this.#stamp++;
    const text = fs.readFileSync(path.join(this.root, file), "utf8");
    if (!text.includes(after)) throw new Error(`${file} of ${this.name} does not hold ${JSON.stringify(after)}.`);
    write(this.root, { [file]: text.replace(after, () => after + this.#fill(insert)) });
  }

  append(files) {
    this.#stamp++;
    for (const [file, text] of Object.entries(files)) fs.appendFileSync(path.join(this.root, file), this.#fill(text));
  }

  /** Any answer but "done" is an error, as its time would be that of other work. */
  done(flags = []) {
    return timed(this.root, verdict("done", "--json", ...flags), this.options);
  }

  /** Runs a command of verdict, and gives its own time, which is that outside the project's commands, and what observe.cjs saw. */
  observe(command) {
    const argv = verdict(command).toSpliced(1, 0, "--require", fileURLToPath(new URL("observe.cjs", import.meta.url)));
    const { wall } = timed(this.root, argv, this.options);
    const seen = JSON.parse(fs.readFileSync(path.join(this.root, ".git/observed.json"), "utf8"));
    return { ...seen, wall: wall - seen.waited };
  }

  suite() {
    // A made-up edit may compile to a program that Go has run before, and whose result it would replay.
    return timed(this.root, ["sh", "-c", this.command], {
      variables: { ...this.options.variables, GOFLAGS: "-count=1" },
    });
  }
}

function startBranch(root) {
  run(root, ["git", "config", "gc.auto", "0"]);
  commit(root, "Adopt verdict");
  run(root, ["git", "checkout", "-qb", "work"]);
}

/** `file` holds JSON: `clone`, the path of an installed clone that has a verdict.yaml, and what `Project` takes. */
export function openClone(file) {
  const { clone, ...description } = JSON.parse(fs.readFileSync(file, "utf8"));
  const name = path.basename(file, ".json");
  const root = once(`clone-${name}`, (root) => {
    run(scratch, ["cp", "-a", `${path.resolve(path.dirname(file), clone)}/.`, root]);
    // With no remote, the base is the commit that adds the settings.
    for (const remote of run(root, ["git", "remote"]).split("\n").filter(Boolean))
      run(root, ["git", "remote", "remove", remote]);
    run(root, ["git", "checkout", "-qB", "main"]);
    startBranch(root);
  });
  return new Project(name, root, description);
}

const count = (length) => Array.from({ length }, (_, index) => index);
const FUNCTIONS = 20;
const CRITERIA_PER_MODULE = 7;
const MODULES_PER_SPEC = 4;

function moduleText(module) {
  const functions = count(FUNCTIONS).map(
    (n) => `exports.price${n} = (units) => {\n  return units * ${n + 2} + ${module};\n};\n`,
  );
  return functions.join("\n");
}

const specOf = (module) => `specs/area-${Math.floor(module / MODULES_PER_SPEC)}.md`;
const criterionNumber = (module, n) => (module % MODULES_PER_SPEC) * CRITERIA_PER_MODULE + n + 1;

function testText(module, hasSpecs) {
  const tests = count(FUNCTIONS).map((n) => {
    const isBound = hasSpecs && n < CRITERIA_PER_MODULE;
    const marker = isBound ? `  // specscore:verifies ${specOf(module)}#ac-${criterionNumber(module, n)}\n` : "";
    const check = `assert.strictEqual(prices.price${n}(3), ${3 * (n + 2) + module});`;
    return `${marker}  it("prices item ${n} of shop ${module}", () => {\n    ${check}\n  });\n`;
  });
  const imports = `const assert = require("node:assert");\nconst prices = require("../src/shop-${module}.js");\n`;
  const runner = hasSpecs ? 'const { describe, it } = require("node:test");\n' : "";
  return `${runner}${imports}\ndescribe("shop ${module}", () => {\n${tests.join("\n")}});\n`;
}

function writeSpecs(root, modules) {
  for (const module of count(modules)) {
    if (module % MODULES_PER_SPEC === 0)
      write(root, { [specOf(module)]: `# Area ${module}\n\n## Acceptance Criteria\n\n` });
    const criteria = count(CRITERIA_PER_MODULE).map(
      (n) =>
        `- AC-${criterionNumber(module, n)}: GIVEN a basket in shop ${module}, WHEN it holds item ${n}, THEN each unit costs ${n + 2}, and the shop's fee is added once.\n`,
    );
    fs.appendFileSync(path.join(root, specOf(module)), criteria.join(""));
  }
}

function installMocha(root) {
  write(root, { "package.json": {} });
  run(root, ["npm", "install", "--ignore-scripts", "--silent", "mocha@10.8.2"], { userEnvironment: true });
}

/**
 * A mocha project with 20 tests for each module. With `files`, it has that many files in all and 7 criteria for each module,
 * and uses `node --test`: V8 visits every function of a process for each traced test, which is too slow in mocha's one process.
 */
export function madeUp(name, { modules, files }) {
  const root = once(`made-up-${name}`, (root) => {
    run(root, ["git", "init", "-q", "-b", "main"]);
    if (!files) run(scratch, ["cp", "-a", `${once("mocha", installMocha)}/.`, root]);
    remove(root, "package-lock.json");
    for (const module of count(modules)) {
      write(root, {
        [`src/shop-${module}.js`]: moduleText(module),
        [`test/shop-${module}.test.js`]: testText(module, files !== undefined),
      });
    }
    if (files) {
      writeSpecs(root, modules);
      for (const index of count(files - 2 * modules - modules / MODULES_PER_SPEC))
        write(root, { [`lib/part-${index % 500}/file-${index}.js`]: `exports.value = () => ${index};\n` });
    }
    write(root, {
      "README.md": "# Shops\n",
      ".gitignore": "node_modules\n.specscore\n",
      "verdict.yaml": {
        checkout: files ? undefined : { copy: ["node_modules"] },
        timeout: "1h",
        proof: { budget: "1h" },
        tests: files
          ? { runner: "node", run: "node --test --test-concurrency=2" }
          : { runner: "mocha", run: "node_modules/.bin/mocha --reporter dot" },
        doc: files && { include: ["specs/*.md"] },
      },
    });
    startBranch(root);
  });
  const newTest = (units) =>
    `it("discounts ${units}", () => assert.strictEqual(prices.discount(${units}), ${2 * units - 1}));\n`;
  return new Project(name, root, {
    edits: count(3).map((n) => ({
      file: `src/shop-${n}.js`,
      after: `exports.price${n} = (units) => {`,
      insert: " void {n};",
    })),
    newTests: {
      "src/shop-0.js": "\nexports.discount = (units) => {\n  void {n};\n  return units * 2 - 1;\n};\n",
      "test/shop-0.test.js": `\n${[2, 3, 4, 5, 6].map(newTest).join("")}`,
    },
  });
}
