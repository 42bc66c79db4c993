// Set inside git hooks. Inherited, they would aim a checkout's git at the user's repository and index.
const GIT_LOCATORS =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|NAMESPACE|\w+_PATHSPECS)$/;
const JUDGE_KEYS = /^(ANTHROPIC|CLAUDE|OPENAI|AZURE_OPENAI|CODEX|OPENCODE|OPENROUTER|GEMINI)_\w*(KEY|TOKEN)$/;

export type Environment = Record<string, string>;

/** This process's environment, safe to hand to a program that runs in another folder. */
export function childEnvironment(): Environment {
  const entries = Object.entries(process.env).filter(([name]) => !GIT_LOCATORS.test(name) && name !== "PWD");
  return Object.fromEntries(entries) as Environment;
}

/** The environment of a repository's own commands, which never holds the judge's keys. */
export function checkEnvironment(judgeKeyName?: string): Environment {
  const entries = Object.entries(childEnvironment());
  // Under NODE_TEST_CONTEXT, `node --test` takes itself for a child of another runner and runs nothing.
  return Object.fromEntries(
    entries.filter(([name]) => !JUDGE_KEYS.test(name) && name !== judgeKeyName && name !== "NODE_TEST_CONTEXT"),
  );
}
