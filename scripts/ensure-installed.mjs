// Lets `npm start` and `npm test` work on a fresh clone.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";

if (!existsSync(new URL("../node_modules/tsdown", import.meta.url))) {
  const install = spawnSync("npm", ["ci", "--include=dev", "--ignore-scripts"], { stdio: "inherit" });
  process.exit(install.status ?? 1);
}
