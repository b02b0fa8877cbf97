//! A stop must cost the same however much of the transcript has been read already.

use std::{fs::File, io::Write, time::Duration};

use serde_json::{Value, json};

use crate::project::{Project, WATCHBILL};
use crate::{Outcome, timings::must_not_grow};

const TOKENS_A_REPLY: usize = 110;
const REPLY_BYTES: usize = 10_000;

struct Conversation {
    project: Project,
    replies: usize,
}

pub fn run() -> Outcome {
    let mut conversations = [Conversation::after(10)?, Conversation::after(5000)?];
    must_not_grow(["100 kB read", "50 MB read"], |case| conversations[case].turn(1))?;

    // A hook that read nothing would be fast too.
    for Conversation { project, replies } in conversations {
        let report: Value = serde_json::from_str(&project.run(WATCHBILL, &["spend", "--json"], "")?.stdout)?;
        if report["total"]["total"] != replies * TOKENS_A_REPLY {
            return Err(format!("{replies} replies were not each counted once: {report}").into());
        }
    }
    Ok(())
}

impl Conversation {
    fn after(replies: usize) -> Outcome<Self> {
        let mut conversation = Self { project: Project::new()?, replies: 0 };
        conversation.turn(replies)?;
        Ok(conversation)
    }

    /// Returns the time that its stop took.
    fn turn(&mut self, replies: usize) -> Outcome<Duration> {
        let transcript = self.project.home().join("transcript.jsonl");
        let hook = |name: &str| {
            let event = json!({
                "hook_event_name": name,
                "session_id": "bench",
                "transcript_path": transcript,
                "cwd": self.project.repo,
            });
            self.project.run(WATCHBILL, &["hook", "claude"], &event.to_string())
        };
        hook("UserPromptSubmit")?;
        let mut file = File::options().append(true).create(true).open(&transcript)?;
        let content = "x".repeat(REPLY_BYTES);
        for number in self.replies..self.replies + replies {
            let usage = r#""usage":{"input_tokens":100,"output_tokens":10}"#;
            let message = format!(r#"{{"id":"msg_{number}","content":"{content}",{usage}}}"#);
            writeln!(file, r#"{{"type":"assistant","message":{message}}}"#)?;
        }
        self.replies += replies;
        Ok(hook("Stop")?.time)
    }
}
