import assert from "node:assert/strict";
import { test } from "node:test";
import { addItem, total } from "../src/cart.js";

const tea = { name: "tea", price: 250, quantity: 3 };

// specscore:verifies feature/shop/cart#ac:adds-item
test("holds what was added", () => {
  assert.deepEqual(addItem([], tea), [tea]);
});

// specscore:verifies feature/shop/cart#ac:totals-quantities
test("counts each unit in the total", () => {
  assert.equal(total([tea]), 750);
});
