/** Which test shows each capability that an adapter claims. */

/** Every real CLI passes the suite in `harnesses.test.ts`, which shows these. */
export const SHOWN_BY_THE_SUITE = [
  "Status and current action",
  "Noticing that its process has gone",
  "The packet, notices and messages",
  "Command gate",
  "Waking it when it is idle",
  "Completion gate",
  "Leases on edits and shell writes",
  "MCP tools",
  "The command line, from its shell",
  "Spend",
  "Context used",
  "Launching, resuming, tasks and handoffs",
];

/** Each CLI does these in a way of its own. */
export const PARTICULAR = {
  interruption: "Noticing an interrupted turn",
  asks_in_terminal: "Asking in its terminal while the window is closed",
  answers_prompts: "Answering its own prompts from the Inbox",
  answers_questions: "Answering its questions and plans from the window",
  lanes: "Lanes",
  compactions: "Compactions",
  usage_limits: "How much of its usage limits is used",
  limit_stops: "Noticing a stop at a usage limit",
};

/** A file in `tests/`, and how the title of a test in it begins. */
type Shown = [file: string, title: string];

const PI_IN_A_TERMINAL: Shown = ["e2e/pi.test.ts", "a question in its terminal, Esc"];
const OPENCODE_IN_A_TERMINAL: Shown = ["e2e/opencode.test.ts", "OpenCode's prompts, a question"];

/** A capability that has no entry has to be declared unsupported, with its reason. */
export const SHOWN_BY: Record<string, Partial<Record<keyof typeof PARTICULAR, Shown>>> = {
  claude: {
    interruption: ["e2e/steering.test.ts", "a session that Watchbill launched is interrupted"],
    asks_in_terminal: ["e2e/approvals.test.ts", "a session in a terminal gets the harness's own prompt"],
    answers_prompts: ["e2e/prompts.test.ts", "Claude Code's own prompts are answered"],
    answers_questions: ["e2e/steering.test.ts", "Claude Code's question and plan"],
    lanes: ["e2e/gates.test.ts", "a lane with a forbidden model"],
    compactions: ["e2e/memory.test.ts", "after a compaction"],
    limit_stops: ["e2e/away.test.ts", "Claude Code with an API key"],
  },
  codex: {
    interruption: ["e2e/codex.test.ts", "once the owner trusts the hooks"],
    answers_prompts: ["e2e/codex.test.ts", "once the owner trusts the hooks"],
    answers_questions: ["e2e/steering.test.ts", "%s's blocking question"],
    lanes: ["e2e/codex.test.ts", "its sandbox sends it to the MCP tools, and a lane"],
    compactions: ["e2e/codex.test.ts", "a compaction is counted"],
    usage_limits: ["e2e/away.test.ts", "Codex at its limit"],
    limit_stops: ["e2e/away.test.ts", "Codex at its limit"],
  },
  gemini: {
    interruption: ["e2e/gemini.test.ts", "its own prompt, Esc, a compression"],
    answers_questions: ["e2e/steering.test.ts", "%s's blocking question"],
    compactions: ["e2e/gemini.test.ts", "its own prompt, Esc, a compression"],
  },
  copilot: {
    interruption: ["e2e/copilot.test.ts", "its own prompt, a question, a plan"],
    answers_questions: ["e2e/copilot.test.ts", "its own prompt, a question, a plan"],
    lanes: ["e2e/copilot.test.ts", "lanes within lanes"],
    compactions: ["e2e/copilot.test.ts", "its own prompt, a question, a plan"],
    limit_stops: ["e2e/copilot.test.ts", "a stop at its usage limit"],
  },
  pi: {
    interruption: PI_IN_A_TERMINAL,
    asks_in_terminal: PI_IN_A_TERMINAL,
    compactions: PI_IN_A_TERMINAL,
    limit_stops: PI_IN_A_TERMINAL,
  },
  opencode: {
    interruption: OPENCODE_IN_A_TERMINAL,
    answers_prompts: OPENCODE_IN_A_TERMINAL,
    answers_questions: OPENCODE_IN_A_TERMINAL,
    lanes: OPENCODE_IN_A_TERMINAL,
    compactions: OPENCODE_IN_A_TERMINAL,
    limit_stops: OPENCODE_IN_A_TERMINAL,
  },
};
