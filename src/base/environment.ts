// Set inside git hooks. Inherited, they would aim a checkout's git at the user's repository and index.
const GIT_LOCATORS =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|NAMESPACE|\w+_PATHSPECS)$/;
const JUDGE_KEYS = /^(ANTHROPIC|CLAUDE|OPENAI|AZURE_OPENAI|CODEX|OPENCODE|OPENROUTER|GEMINI)_\w*(KEY|TOKEN)$/;
/**
 * A task runner's cache hit runs no test. And what it stored of a narrowed run would pass for the whole suite the next
 * time that the user runs it. `TURBO_CACHE` says this more briefly, but Turborepo refuses it beside `--no-cache`.
 */
const NO_TASK_CACHE = {
  TURBO_FORCE: "true",
  TURBO_CACHE_DIR: "node_modules/.cache/verdict-turbo",
  TURBO_REMOTE_CACHE_READ_ONLY: "true",
  TURBO_DAEMON: "false",
  NX_SKIP_NX_CACHE: "true",
  NX_DAEMON: "false",
};

export type Environment = Record<string, string>;
type JudgeKey = { api_key_env?: string };

/** This process's environment, safe to hand to a program that runs in another folder. */
export function childEnvironment(): Environment {
  const entries = Object.entries(process.env).filter(([name]) => !GIT_LOCATORS.test(name) && name !== "PWD");
  return Object.fromEntries(entries) as Environment;
}

/** The environment of a program that needs no model, and so gets no model's key. */
export function checkEnvironment(judgeKeyName?: string): Environment {
  return commandEnvironment({ api_key_env: judgeKeyName });
}

/** The environment of a repository's own commands. It holds no key that a judge might use, if one is set. */
export function commandEnvironment(judge: JudgeKey | undefined): Environment {
  // Under NODE_TEST_CONTEXT, `node --test` takes itself for a child of another runner and runs nothing.
  const withheld = ["NODE_TEST_CONTEXT", ...withheldKeys(judge)];
  const inherited = Object.entries(childEnvironment()).filter(([name]) => !withheld.includes(name));
  return { ...Object.fromEntries(inherited), ...NO_TASK_CACHE };
}

/** The names of the variables that are set, and that a repository's commands do not get. */
export function withheldKeys(judge: JudgeKey | undefined): string[] {
  return judge ? Object.keys(process.env).filter((name) => JUDGE_KEYS.test(name) || name === judge.api_key_env) : [];
}
