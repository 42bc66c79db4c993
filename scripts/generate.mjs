// Compiles schemas/ into src/generated/: types, and ajv validators that need no compiling at run time.
// Nothing generated is committed, so neither can drift from the schemas.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import Ajv from "ajv";
import standalone from "ajv/dist/standalone/index.js";
import { compile } from "json-schema-to-typescript";

const schemas = fileURLToPath(new URL("../schemas/", import.meta.url));
const out = fileURLToPath(new URL("../src/generated/", import.meta.url));
const read = (name) => JSON.parse(readFileSync(schemas + name, "utf8"));
const files = readdirSync(schemas, { recursive: true }).filter((name) => name.endsWith(".schema.json"));
const gates = files.filter((name) => name.startsWith("gates")).map((name) => name.slice(6, -".schema.json".length));

function validators(exported, options = {}) {
  const ajv = new Ajv({
    code: { source: true, esm: true },
    allErrors: true,
    allowUnionTypes: true,
    strictTypes: false,
    inlineRefs: false,
    ...options,
  });
  for (const name of files) ajv.addSchema({ ...read(name), $id: `verdict:/${name}` });
  const ids = Object.fromEntries(Object.entries(exported).map(([name, id]) => [name, `verdict:/${id}`]));
  // ajv emits `require` for its helpers even in ESM output.
  const imports = [];
  const code = standalone(ajv, ids).replace(/require\("(ajv\/[^"]+)"\)\.default/g, (_, module) => {
    const name = `helper${imports.length}`;
    imports.push(`import ${name} from "${module}.js";`);
    return `(${name}.default ?? ${name})`;
  });
  return `${imports.join("\n")}\n${code}\n`;
}

function writeValidators(name, exported, options, extra = { code: "", types: "" }) {
  const declarations = Object.keys(exported).map((key) => `export declare const ${key}: Validator;`);
  writeFileSync(`${out}${name}.js`, validators(exported, options) + extra.code);
  writeFileSync(
    `${out}${name}.d.ts`,
    `import type { Validator } from "../base/schema.ts";\n${declarations.join("\n")}\n${extra.types}`,
  );
}

async function writeTypes(name, file) {
  const options = { cwd: schemas + file.replace(/[^/]*$/, ""), additionalProperties: false, format: false };
  const types = await compile(read(file), name, {
    ...options,
    unreachableDefinitions: true,
    ignoreMinAndMaxItems: true,
  });
  writeFileSync(`${out}${name}.ts`, types);
}

/** Names this build by its content. Caches hold it in their keys, so none outlives the code that filled it. */
function writeBuildId() {
  const sources = readdirSync(`${out}..`, { recursive: true }).filter((name) => /^(?!generated).*\.ts$/.test(name));
  const inputs = [
    ...sources.map((name) => `${out}../${name}`),
    ...files.map((name) => schemas + name),
    `${schemas}../package.json`,
  ];
  const hash = createHash("sha256");
  for (const file of inputs.sort()) hash.update(readFileSync(file));
  writeFileSync(`${out}build.ts`, `export const BUILD = "${hash.digest("hex").slice(0, 16)}";\n`);
}

/** Keeps the settings' list of runners equal to the folders of src/toolchains that describe one. */
function writeRunnerNames() {
  const folder = `${out}../toolchains`;
  const isRunner = (name) => ["toolchain.ts", "runner.ts"].every((file) => existsSync(`${folder}/${name}/${file}`));
  const file = `${schemas}settings.schema.json`;
  const before = readFileSync(file, "utf8");
  const after = before.replace(/(?<="runner": \{[^}]*"enum": )\[[^\]]*\]/, (list) => {
    const listed = JSON.parse(list);
    const names = [...new Set([...listed, ...readdirSync(folder)])].filter(isRunner);
    return String(names) === String(listed) ? list : JSON.stringify(names).replaceAll(",", ", ");
  });
  if (after !== before) writeFileSync(file, after);
}

mkdirSync(out, { recursive: true });
writeRunnerNames();
writeBuildId();
// `verbose` keeps the schema beside each error, which is how a mistyped key gets a suggestion.
writeValidators("validate-settings", { validateSettings: "settings.schema.json" }, { verbose: true });
writeValidators(
  "validate-ledger",
  {
    validateReceipt: "receipt.schema.json",
    validateEvent: "event.schema.json",
    validateIncomingEvent: "event.schema.json#/definitions/incoming",
    ...Object.fromEntries(gates.map((gate) => [`${gate}Details`, `gates/${gate}.schema.json#/definitions/details`])),
  },
  {},
  {
    code: `export const detailValidators = new Map([${gates.map((gate) => `["${gate}", ${gate}Details]`)}]);\n`,
    types: "export declare const detailValidators: Map<string, Validator>;\n",
  },
);
for (const name of ["receipt", "event", "settings"]) await writeTypes(name, `${name}.schema.json`);
for (const gate of gates) await writeTypes(gate, `gates/${gate}.schema.json`);
