//! What the MCP server says of itself and of its tools. It goes with each request to a model, so it is short.

pub const INSTRUCTIONS: &str = "Watchbill records your commits, check results and changed files by itself, so no \
    call is needed to start or finish work. Tell it only what you alone know: `record` a decision, a lesson (kind learning), or a \
    blocker (kind open). Each reply says what to do next.";

pub const LOG: &str = "Leave later sessions a note or a correction. Commits and checks are logged for you.";
pub const RECORD: &str = "Keep a decision, lesson or open question for later sessions: give kind and text. To accept, \
    refute or close one, give ruling and id.";
pub const PACKET: &str =
    "Read the project's goal, decisions, lessons and recent work. full gives what a briefing left out.";
pub const HANDOFF: &str = "Pass your work to a new session: draft shows what it would get, and add takes section and \
    text. To take work over: fetch takes id, then ack takes id and digest.";
pub const TASK: &str = "Work given to or by you. To do a task: claim takes id and digest; report takes id, result and \
    summary. To have one done: add takes task (outcome; verifier command, if the project has no checks), or several as \
    tasks, where depends_on \"1\" is the first; once the owner approves, delegate takes id and to, a session id from status.";
pub const PUBLISH: &str =
    "Tell other sessions what you work on. A state replaces the last one; null withdraws it.";
pub const PEERS: &str =
    "List the other running sessions and what they work on. Filters are optional; closed adds ended ones.";
pub const CONSULT: &str = "Read what another session published. With lane reasoning, a model answers your question \
    about it, if the owner allows the cost.";
pub const MESSAGE: &str = "Write to another session, or ask the owner (id owner): give text and reason.";
