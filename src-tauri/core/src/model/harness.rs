//! The agent CLIs that Watchbill knows.

words! {
    /// An agent CLI.
    Harness {
        Claude = "claude",
        Codex = "codex",
        Gemini = "gemini",
    }
}
