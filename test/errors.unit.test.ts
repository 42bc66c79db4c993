import fs from "node:fs";
import { expect, it } from "vitest";
import { ERROR_CODES } from "../src/base/error-codes.ts";

const codes = Object.values(ERROR_CODES).flatMap(Object.keys);

it("each code is listed once, and the product raises it", () => {
  const folder = new URL("../src/", import.meta.url);
  const source = fs
    .readdirSync(folder, { recursive: true })
    .filter((file) => /^(?!generated).*\.ts$/.test(file))
    .map((file) => fs.readFileSync(new URL(file, folder), "utf8"))
    .join("\n");
  const raised = source.match(/(?<=(?:new Refusal\(\s*|\{ code: )")[A-Z_]+(?=",)/g);
  expect(codes.filter((code) => !raised.includes(code))).toEqual([]);
  expect(codes).toEqual([...new Set(codes)]);
});
