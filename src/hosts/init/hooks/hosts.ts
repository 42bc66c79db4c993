/** Where an agent program reads a project's hooks, MCP servers and skills, and in what shape. */
export interface AgentHost {
  /** The commands that show it is installed. */
  programs: string[];
  hooksFile: string;
  /** Whether that file must say `"version": 1`. */
  isVersioned?: boolean;
  events: { start: string; stop: string };
  /** One item of an event's list. */
  entry(command: string, seconds: number, isStop: boolean): unknown;
  serversFile: string;
  /** For a host that does not start servers in the project's folder: its variable for that folder. */
  folderVariable?: string;
  skillsFolder: string;
  /** What the user must still do. */
  note?: string;
}

const SHARED_SKILLS = ".agents/skills";
const group = (command: string, timeout: number): unknown => ({ hooks: [{ type: "command", command, timeout }] });

export const AGENT_HOSTS: Record<string, AgentHost> = {
  claude: {
    programs: ["claude"],
    hooksFile: ".claude/settings.json",
    events: { start: "UserPromptSubmit", stop: "Stop" },
    entry: group,
    serversFile: ".mcp.json",
    skillsFolder: ".claude/skills",
  },
  codex: {
    programs: ["codex"],
    hooksFile: ".codex/hooks.json",
    events: { start: "UserPromptSubmit", stop: "Stop" },
    entry: group,
    serversFile: ".codex/config.toml",
    skillsFolder: SHARED_SKILLS,
    note: "In Codex, trust this project, then trust the two new hooks under /hooks. Until then it skips them.",
  },
  gemini: {
    programs: ["gemini"],
    hooksFile: ".gemini/settings.json",
    events: { start: "BeforeAgent", stop: "AfterAgent" },
    entry: (command, seconds) => group(command, seconds * 1000),
    serversFile: ".gemini/settings.json",
    skillsFolder: SHARED_SKILLS,
  },
  copilot: {
    programs: ["copilot"],
    hooksFile: ".github/hooks/verdict.json",
    isVersioned: true,
    events: { start: "userPromptSubmitted", stop: "agentStop" },
    entry: (bash, timeoutSec) => ({ type: "command", bash, timeoutSec }),
    serversFile: ".github/mcp.json",
    skillsFolder: SHARED_SKILLS,
  },
  cursor: {
    programs: ["cursor", "cursor-agent"],
    hooksFile: ".cursor/hooks.json",
    isVersioned: true,
    events: { start: "beforeSubmitPrompt", stop: "stop" },
    // Cursor's own limit counts a whole conversation, so it would turn the hook off after five blocks.
    entry: (command, timeout, isStop) => ({ command, timeout, ...(isStop ? { loop_limit: null } : {}) }),
    serversFile: ".cursor/mcp.json",
    // biome-ignore lint/suspicious/noTemplateCurlyInString: Cursor fills it in.
    folderVariable: "${workspaceFolder}",
    skillsFolder: SHARED_SKILLS,
  },
};

export function hasOurHook(text: string): boolean {
  return /verdict\S* hook (?:start|stop)\b/.test(text);
}
