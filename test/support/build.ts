import { execFileSync } from "node:child_process";

// Tests drive the built command, as users do.
export default function build() {
  execFileSync("npm", ["run", "--silent", "build"], {
    stdio: "inherit",
    env: { ...process.env, VERDICT_SKIP_TYPES: "1" },
  });
}
