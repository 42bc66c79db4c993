import { expect, it } from "vitest";
import { readFunctions } from "../../../src/execution/proof/functions.ts";
import { instrument } from "../../../src/execution/proof/instrument.ts";

const COMPONENT = `<script setup lang="ts">
function add(step: number) { count.value += step; }
</script>
<template><p v-if="count > 9">Too many</p></template>
`;

it("guards a Vue component's template, its conditions and the functions of its script", async () => {
  const functions = await readFunctions("src/Counter.vue", COMPONENT);
  expect(functions.map(({ name, line }) => `${name} ${line}`)).toEqual(["Counter 1", "add 2"]);
  const edits = await instrument({
    functions: [...functions.entries()],
    folder: "/proof",
    read: async () => COMPONENT,
    mustBuild: false,
  });
  const text = edits.get("src/Counter.vue");
  expect(text).toContain("function add(step: number) { return verdictRun(1, [step],");
  expect(text).toContain(
    '<p v-if=" Math.verdictCondition(0, 0, (count > 9))">Too many</p></template><template v-else>',
  );
  expect(text).toMatch(/<script lang="ts">[\s\S]*function verdictRun/);
});
