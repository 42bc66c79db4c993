import type { Package } from "./package.ts";

export interface Manager {
  name: string;
  lockfiles: string[];
  install: string;
  /** Whether the project has one of the lockfiles. */
  isLocked?: boolean;
  /** Starts an installed program. */
  exec: string;
  /** Runs a script in each member of the workspace that has it. */
  runInMembers?(script: string): string;
}

const NPM: Manager = {
  name: "npm",
  lockfiles: ["package-lock.json", "npm-shrinkwrap.json"],
  install: "npm ci",
  exec: "npx --no-install",
  runInMembers: (script) => `npm run ${script} --workspaces --if-present`,
};
const MANAGERS: Manager[] = [
  {
    name: "pnpm",
    lockfiles: ["pnpm-lock.yaml"],
    install: "pnpm install --frozen-lockfile",
    exec: "pnpm exec",
    runInMembers: (script) => `pnpm -r run --if-present ${script}`,
  },
  { name: "yarn", lockfiles: ["yarn.lock"], install: "yarn install --frozen-lockfile", exec: "yarn" },
  { name: "bun", lockfiles: ["bun.lock", "bun.lockb"], install: "bun install --frozen-lockfile", exec: "bun run" },
  NPM,
];

export function findManager({ folder, packageManager }: Package): Manager {
  const locked = MANAGERS.filter(({ lockfiles }) => lockfiles.some((file) => folder.files.includes(file)));
  const candidates = locked.length > 0 ? locked : MANAGERS;
  const manager = candidates.find(({ name }) => packageManager.startsWith(name)) ?? locked[0] ?? NPM;
  if (locked.length === 0) {
    const install = manager === NPM ? "npm install --no-package-lock" : `${manager.name} install`;
    return { ...manager, install };
  }
  const isBerry = manager.name === "yarn" && folder.exists(".yarnrc.yml");
  return { ...manager, ...(isBerry && { install: "yarn install --immutable" }), isLocked: true };
}

export function scriptCommand({ name }: Manager, script: string): string {
  // `bun test` is bun's own runner.
  return script === "test" && name !== "bun" ? `${name} test` : `${name} run ${script}`;
}

/** Like an install, it does not fail once the script is removed. Yarn has no such option. */
export function hookCommand({ name }: Manager, hook: string): string {
  return name === "yarn" ? `yarn run ${hook}` : `${name} run --if-present ${hook}`;
}
