/** A key, what holds when it is left out, and what it does. */
type Key = [name: string, otherwise: string, meaning: string];

/** The keys of `policy.toml`, by table. The backend's `Policy` is what they describe. */
export const POLICY_KEYS: Array<{ table: string; about: string; keys: Key[] }> = [
  {
    table: "laws",
    about: "Lines that every session opens with",
    keys: [["laws", "[]", "Up to 12 lines, of 1,500 bytes in all. It goes above the first table."]],
  },
  {
    table: "one_writer",
    about: "What only one session may write at a time",
    keys: [
      [
        "one_writer",
        '"checkout"',
        '"file" shares it file by file, whatever the project’s switch says. It goes above the first table.',
      ],
    ],
  },
  {
    table: "[leases]",
    about: "When a writer loses its turn",
    keys: [
      ["blocked_seconds", "600", "How long a holder can wait for you before another may take its lease."],
    ],
  },
  {
    table: "[worktrees]",
    about: "How a new checkout is made ready",
    keys: [
      ["setup", "none", "A shell command, run in it. If that fails, the worktree is not kept."],
      ["setup_timeout_seconds", "600", "Past this the set-up has failed. At most 3000."],
    ],
  },
  {
    table: "[tasks]",
    about: "How often a task is tried",
    keys: [["max_attempts", "3", "After this many attempts, only your button retries a task."]],
  },
  {
    table: "[messages]",
    about: "What sessions may send each other",
    keys: [
      ["max_per_hour", "20", "How many a session receives from all its peers together."],
      ["require_approval", "false", "Holds each one in the Inbox until you approve it."],
    ],
  },
  {
    table: "[peers]",
    about: "Who may reach this project’s sessions",
    keys: [["across_projects", "false", "Lets other projects’ sessions see and message them."]],
  },
  {
    table: "[models]",
    about: "The project’s model for each role",
    keys: [
      [
        "any role",
        "none",
        'Such as worker = "sonnet". A routed task takes its role’s model as it is written.',
      ],
    ],
  },
  {
    table: "[[checks]]",
    about: "What a turn must pass before it stops",
    keys: [
      ["name", "required", "No two checks share one."],
      ["run", "required", "A shell command."],
      ["expect", "0", "An exit status, or text that the output must hold."],
      ["paths", "all", "Globs. The check runs when the turn changed one."],
      ["timeout_seconds", "120", "Past this the result is unknown. At most 3000."],
      ["background", "false", "Run after the stop, and report when done."],
    ],
  },
  {
    table: "[completion]",
    about: "How long a failing turn is held",
    keys: [["max_blocks", "2", "Stops blocked in a row before the turn ends red, from 0 to 5."]],
  },
  {
    table: "[[rules]]",
    about: "More commands to ask about, or deny",
    keys: [
      ["program", "required", "The program’s name."],
      ["args", "[]", "All must be among its arguments."],
      ["verdict", "required", '"ask" or "deny".'],
      ["reason", "required", "Why it is stopped."],
      ["safer", "none", "What to do instead."],
    ],
  },
  {
    table: "[[tools]]",
    about: "MCP tools to ask about, or deny",
    keys: [
      ["name", "required", 'A glob over server/tool, such as "github/merge_*", for every harness.'],
      ["verdict", "required", '"ask" or "deny".'],
      ["reason", "required", "Why it is stopped."],
      ["safer", "none", "What to do instead."],
    ],
  },
  {
    table: "[approvals]",
    about: "How long a request waits for you",
    keys: [["wait_seconds", "300", "At most 3000."]],
  },
  {
    table: "[undo]",
    about: "What is saved before a command destroys it",
    keys: [
      ["max_megabytes", "200", "For one command. Its card lists what does not fit."],
      ["keep_days", "7", "Then it is deleted. At most 365."],
    ],
  },
  {
    table: "[lanes]",
    about: "Which subagents may start",
    keys: [
      ["models", "any", "The models that a lane may ask for."],
      ["require_model", "false", "Refuse a lane that names no model."],
      ["max_at_once", "8", "Lanes running at one time."],
      ["optional", "[]", "Types of lane to refuse under a health warning."],
    ],
  },
  {
    table: "[health]",
    about: "When a session is near its limit, or past it",
    keys: [
      ["warn_context_percent", "70", "Warn this far on the way to a compaction."],
      ["warn_compactions", "2", "Warn at this many compactions."],
      ["warn_turn_hours", "24", "Warn at a turn this long."],
      ["max_context_percent", "none", "A hard limit on context."],
      ["max_compactions", "none", "A hard limit on compactions."],
      ["max_turn_hours", "none", "A hard limit on a turn’s length."],
      ["max_tokens", "none", "A hard limit on tokens spent."],
      ["max_lanes", "none", "A hard limit on live lanes."],
      ["require_measurable", "false", "Stop work when a hard limit can’t be measured."],
    ],
  },
  {
    table: "[nudges]",
    about: "Reminders added to a prompt",
    keys: [["ledger", "true", "Remind a session to log its work."]],
  },
  {
    table: "[[routes]]",
    about: "Where a kind of prompt should go",
    keys: [
      ["when", "required", "Words to look for in the prompt."],
      ["check, skill, role", "one or more", "What to point the session to."],
    ],
  },
  {
    table: '[prices."model"]',
    about: "Dollars for a million tokens, in front of the built-in prices",
    keys: [
      ["input, output", "required", "They hold for every size of prompt and every speed."],
      ["cache_write", "1.25 × input", "Tokens written to the prompt cache."],
      ["cache_write_1h", "1.6 × cache_write", "Those written to it for an hour."],
      ["cache_read", "0.1 × input", "Tokens read from it."],
    ],
  },
];
