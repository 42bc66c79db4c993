// Projects whose test files share one module, with breaks inside and outside its functions. The tests use them too.
// In a source, `<name>` stands for 1. The break of that name makes it 2, which fails the checks named after it.

const SHOP_JS = `const RATE = <constant>;
function rate() {
  return RATE;
}
let level = 0;
if (level === 0) level += <statement>;
function body() {
  return <body>;
}
function withDefault(n = <default>) {
  return n;
}
function fallback() {
  return <fallback>;
}
function withFallback(n = fallback()) {
  return n;
}
function decorate(inner) {
  const factor = <decorator>;
  return () => {
    return inner() * factor * <wrapper>;
  };
}
const decorated = decorate(() => <decorated>);
function compute() {
  return <imported>;
}
const computed = compute();
function slow() {
  return <memo>;
}
let cache;
function memoised() {
  cache ??= slow();
  return cache;
}
class Box {
  size = <field>;
  get width() {
    return <getter>;
  }
}
function* count() {
  yield <generator>;
}
const sizes = { size1: 1, size2: 2 };
const line = { get() { return sizes.size<line> }, set() {} };
function printed() {
  return <printed>;
}
function forChild() {
  return <child>;
}
function unused() {
  return "unused";
}
`;
const NAMES = "rate, level, body, withDefault, withFallback, decorated, computed, memoised, Box, count, line, printed";

function javascript(header, { isModule }) {
  const share = (names) => (isModule ? `export { ${names} };\n` : `module.exports = { ${names} };\n`);
  const load = (name, from) =>
    isModule ? `import * as ${name} from "${from}";\n` : `const ${name} = require("${from}");\n`;
  const builtIn = load("fs", "node:fs") + load("child", "node:child_process");
  return {
    testFile: (name) => `test/${name}.test.js`,
    test: (name, check) => `${header}${builtIn}${load("shop", "../src/shop.js")}${load("notes", "../src/notes.js")}
// verifies: specs/shop.md#ac-1
it("${name}", () => { if (${check} !== 1) throw new Error("It is not 1."); });\n`,
    sources: {
      "package.json": JSON.stringify({ type: isModule ? "module" : "commonjs" }),
      "src/shop.js": SHOP_JS + share(`${NAMES}, forChild, unused`),
      "src/notes.js": `function note() {\n  return <text>;\n}\n${share("note")}`,
      "src/cli.js": `${load("shop", "./shop.js")}process.stdout.write(String(shop.forChild()));\n`,
    },
    checks: {
      aside: "1",
      body: "shop.body()",
      child: 'Number(child.execFileSync(process.execPath, ["src/cli.js"]))',
      constant: "shop.rate()",
      decorated_decorator_wrapper: "shop.decorated()",
      default: "shop.withDefault()",
      fallback: "shop.withFallback()",
      field: "new shop.Box().size",
      generator: "shop.count().next().value",
      getter: "new shop.Box().width",
      imported: "shop.computed",
      line: "shop.line.get()",
      memo_first: "shop.memoised()",
      memo_second: "shop.memoised()",
      printed: "Number(/return (\\d)/.exec(String(shop.printed))[1])",
      statement: "shop.level",
      text: 'Number(/return (\\d)/.exec(fs.readFileSync("src/notes.js", "utf8"))[1])',
    },
  };
}

const PYTHON = {
  testFile: (name) => `test/test_${name}.py`,
  test: (name, check) => `import inspect, subprocess, sys\nimport notes, shop
# verifies: specs/shop.md#ac-1
def test_it(${name.startsWith("fixture") ? "stock" : ""}):\n    assert ${check} == 1\n`,
  sources: {
    "pytest.ini": "[pytest]\npythonpath = src\n",
    "conftest.py":
      'import pytest\n@pytest.fixture(scope="session")\ndef stock():\n    import shop\n    return shop.stock()\n',
    "src/notes.py": "def note():\n    return <text>\n",
    "src/cli.py": "import shop\nprint(shop.for_child())\n",
    "src/shop.py": `import functools
RATE = <constant>
def rate():
    return RATE
level = 0
if level == 0:
    level += <statement>
def body():
    return <body>
def with_default(n=<default>):
    return n
def fallback():
    return <fallback>
def with_fallback(n=fallback()):
    return n
def times(given):
    factor = given * <decorator>
    def decorate(inner):
        def wrapper():
            return inner() * factor * <wrapper>
        return wrapper
    return decorate
@times(<argument>)
def decorated():
    return <decorated>
def compute():
    return <imported>
computed = compute()
@functools.lru_cache()
def memoised():
    return <memo>
def stock():
    return <fixture>
class Box:
    size = <field>
    @property
    def width(self):
        return <getter>
def count():
    yield <generator>
def documented():
    "<docstring>"
def for_child():
    return <child>
def unused():
    return "unused"
`,
  },
  checks: {
    argument_decorated_decorator_wrapper: "shop.decorated()",
    aside: "1",
    body: "shop.body()",
    child: 'int(subprocess.check_output([sys.executable, "-B", "src/cli.py"]))',
    constant: "shop.rate()",
    default: "shop.with_default()",
    docstring: "int(shop.documented.__doc__)",
    fallback: "shop.with_fallback()",
    field: "shop.Box().size",
    fixture_first: "stock",
    fixture_second: "stock",
    generator: "next(shop.count())",
    getter: "shop.Box().width",
    imported: "shop.computed",
    memo_first: "shop.memoised()",
    memo_second: "shop.memoised()",
    statement: "shop.level",
    text: "int(inspect.getsource(notes.note).split()[-1])",
  },
};

function describeProject(runner, command, { testFile, test, sources, checks }) {
  const fill = (text, broken) => text.replace(/<(\w+)>/g, (_, name) => (name === broken ? 2 : 1));
  const tests = Object.keys(checks);
  return {
    runner,
    command,
    testFiles: tests.map(testFile),
    files: {
      ...Object.fromEntries(Object.entries(sources).map(([file, text]) => [file, fill(text)])),
      ...Object.fromEntries(tests.map((name) => [testFile(name), test(name, checks[name])])),
      "specs/shop.md": "# Shop\n\n## Acceptance Criteria\n\n- AC-1: Every value is 1.\n",
    },
    breaks: Object.entries(sources).flatMap(([file, text]) =>
      Array.from(text.matchAll(/<(\w+)>/g), ([, name]) => ({
        name,
        edit: { [file]: fill(text, name) },
        failing: tests.filter((each) => each.split("_").includes(name)).map(testFile),
      })),
    ),
  };
}

const [modules, scripts] = [true, false].map((isModule) => javascript("", { isModule }));
const VITEST = "node node_modules/vitest/vitest.mjs run --globals --no-cache";

export const FUNCTION_PROJECTS = {
  "node --test": describeProject(
    "node",
    "node --test test/*.test.js",
    javascript('import { it } from "node:test";\n', { isModule: true }),
  ),
  vitest: describeProject("vitest", VITEST, modules),
  "vitest in one process": describeProject("vitest", `${VITEST} --no-isolate --no-file-parallelism`, modules),
  Jest: describeProject("jest", "node_modules/.bin/jest -i", scripts),
  mocha: describeProject("mocha", "node_modules/.bin/mocha", scripts),
  pytest: describeProject("pytest", "python3 -B -m pytest -p no:cacheprovider", PYTHON),
};
