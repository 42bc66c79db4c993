import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { PROJECT } from "./support/repo.ts";

// Highest first. `generated` holds the types and validators that the build makes from `schemas/`.
const LAYERS = [
  ["cli", "index.ts"],
  ["hosts"],
  ["api"],
  ["gates"],
  ["rules"],
  ["verify"],
  ["execution"],
  ["specs"],
  ["toolchains"],
  ["repo"],
  ["ledger"],
  ["base", "generated"],
];

const source = path.join(PROJECT, "src");
const files = fs.readdirSync(source, { recursive: true }).filter((file) => /^(?!generated).*\.m?ts$/.test(file));
const IMPORT = /(?:^(?:import|export) (?:type )?(?:[^;"]*?from )?|import\()"(?<target>\.[^"]+\.m?[jt]s)"/gm;
const imports = files.flatMap((from) =>
  [...fs.readFileSync(path.join(source, from), "utf8").matchAll(IMPORT)].map(({ 0: statement, groups }) => ({
    from,
    isPlugin: from.endsWith("/toolchain.ts") && statement.startsWith("import("),
    to: path.join(path.dirname(from), groups.target),
  })),
);
const folderOf = (file) => file.split("/")[0];
const layerOf = (file) => LAYERS.findIndex((layer) => layer.includes(folderOf(file)));
const gateOf = (file) => /^gates\/([^/]+)\//.exec(file)?.[1];

/** Each circle that a depth-first walk of the links closes, as `a → b → a`. */
function findCircles(links) {
  const circles = [];
  const finished = new Set();
  const visit = (file, trail) => {
    if (trail.includes(file)) circles.push([...trail.slice(trail.indexOf(file)), file].join(" → "));
    if (trail.includes(file) || finished.has(file)) return;
    for (const { to } of links.filter(({ from }) => from === file)) visit(to, [...trail, file]);
    finished.add(file);
  };
  for (const { from } of links) visit(from, []);
  return circles;
}

describe("imports", () => {
  it("point one way", () => {
    expect(imports.length).toBeGreaterThan(files.length);
    expect(files.filter((file) => layerOf(file) < 0)).toEqual([]);
    const crossing = imports.filter(({ from, to }) => folderOf(from) !== folderOf(to));
    const upwards = crossing.filter(({ from, to }) => layerOf(to) < layerOf(from));
    expect(upwards.map(({ from, to }) => `${from} → ${to}`)).toEqual([]);
  });

  it("form no circle, not even inside a folder or through types", () => {
    // The code that a toolchain loads on demand is a plugin, and may itself ask the list of toolchains.
    expect(findCircles(imports.filter(({ isPlugin }) => !isPlugin))).toEqual([]);
    const [{ from, to }] = imports;
    expect(findCircles([...imports, { from: to, to: from }])).toContain(`${from} → ${to} → ${from}`);
  });

  it("never lead from one gate into another", () => {
    const betweenGates = imports.filter(({ from, to }) => gateOf(from) && gateOf(to) && gateOf(from) !== gateOf(to));
    expect(betweenGates).toEqual([]);
  });
});
