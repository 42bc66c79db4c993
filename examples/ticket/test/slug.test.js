import assert from "node:assert/strict";
import { test } from "node:test";
import { slug } from "../src/slug.js";

test("joins words (TCK-1-001#ac:1)", () => {
  assert.equal(slug("Hello Wide World"), "hello-wide-world");
});

test("trims punctuation (TCK-1-001#ac:2)", () => {
  assert.equal(slug("Hello, world!"), "hello-world");
});
