import { expect, it } from "vitest";
import { add, total } from "../src/cart.js";

const tea = { name: "tea", cents: 250 };
const jam = { name: "jam", cents: 400 };

it("counts a product that is added twice", () => {
  expect([tea, tea].reduce(add, {})).toEqual({ tea: { cents: 250, quantity: 2 } });
});

it("sums the lines", () => {
  expect(total([tea, tea, jam].reduce(add, {}))).toBe(900);
});
