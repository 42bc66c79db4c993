import fs from "node:fs";

const KEY = "made-up-key-for-the-mock";
const ones = (...names) => Object.fromEntries(names.map((name) => [name, "1"]));

/**
 * Each program: where it comes from, how to aim it at the mock, and how its model calls its tools.
 * `worker` starts one that has stop hooks as its user would, with the repository's own settings.
 */
export const AGENTS = {
  claude: {
    npm: "@anthropic-ai/claude-code",
    version: "2.1.358",
    program: `@anthropic-ai/claude-code-linux-${process.arch}/claude`,
    aim: (url) => ({
      judge: { api_key_env: "JUDGE_LOGIN" },
      env: {
        ...{ ANTHROPIC_BASE_URL: url, JUDGE_LOGIN: KEY },
        ...ones("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER", "DISABLE_TELEMETRY"),
      },
    }),
    shell: (command) => ({ name: "Bash", input: { command } }),
    read: (file, checkout) => ({ name: "Read", input: { file_path: `${checkout}/${file}` } }),
    write: (file, checkout) => ({ name: "Write", input: { file_path: `${checkout}/${file}`, content: "written\n" } }),
    worker: {
      start: ({ env }) => ({
        args: ["-p", "--output-format", "stream-json", "--verbose", "--allowedTools", "Bash,mcp__verdict"],
        env: { ...env, ANTHROPIC_API_KEY: KEY },
      }),
      mcp: (tool, input) => ({ name: `mcp__verdict__${tool}`, input }),
    },
  },
  codex: {
    npm: "@openai/codex",
    version: "0.177.3",
    program: "@openai/codex/bin/codex.js",
    aim: (url) => {
      const off = ["check_for_update_on_startup", "analytics.enabled", "features.plugins", "features.apps"];
      const settings = [
        `openai_base_url="${url}/v1"`,
        'otel.metrics_exporter="none"',
        ...off.map((name) => `${name}=false`),
      ];
      return {
        judge: { api_key_env: "JUDGE_LOGIN", args: settings.flatMap((setting) => ["-c", setting]) },
        env: { JUDGE_LOGIN: KEY },
      };
    },
    shell: (cmd, workdir) => ({ name: "exec_command", input: { cmd, workdir, yield_time_ms: 30_000 } }),
    read: (file, workdir) => ({ name: "exec_command", input: { cmd: `cat ${file}`, workdir } }),
    write: (file, workdir) => ({ name: "exec_command", input: { cmd: `echo written > ${file}`, workdir } }),
    worker: {
      // A user trusts the project and its hooks by hand. These are the two ways that Codex documents for scripts.
      start: ({ judge }, { root, home }) => {
        fs.mkdirSync(`${home}/.codex`);
        fs.writeFileSync(`${home}/.codex/config.toml`, `[projects.${JSON.stringify(root)}]\ntrust_level = "trusted"\n`);
        // A user's home folder is not below /tmp, so there Codex cannot write it.
        const writable = ["--sandbox", "workspace-write", "-c", "sandbox_workspace_write.exclude_slash_tmp=true"];
        return {
          args: ["exec", "--json", "--dangerously-bypass-hook-trust", ...writable, ...judge.args, "-"],
          env: { CODEX_API_KEY: KEY },
        };
      },
      mcp: (tool, input) => ({ namespace: "mcp__verdict", name: tool, input }),
    },
  },
  opencode: {
    npm: "opencode-ai",
    version: "1.19.5",
    program: `opencode-linux-${process.arch}/bin/opencode`,
    aim: (url) => {
      const mock = {
        npm: "@ai-sdk/openai-compatible",
        options: { baseURL: `${url}/v1`, apiKey: KEY },
        models: { m1: {} },
      };
      const off = ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"];
      return {
        judge: { model: "mock/m1" },
        env: {
          ...{ OPENCODE_CONFIG_CONTENT: JSON.stringify({ provider: { mock } }), npm_config_registry: url },
          ...ones(...off.map((name) => `OPENCODE_DISABLE_${name}`)),
        },
      };
    },
    shell: (command, workdir) => ({ name: "bash", input: { command, workdir, description: "Look" } }),
    read: (file, checkout) => ({ name: "read", input: { filePath: `${checkout}/${file}` } }),
    write: (file, checkout) => ({ name: "write", input: { filePath: `${checkout}/${file}`, content: "written\n" } }),
  },
};
