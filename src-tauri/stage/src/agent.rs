//! A scripted stand-in for Claude Code, which sends the hooks that it would.

use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Stdio};
use std::{fs, time::Duration};

use serde_json::{Value, json};
use watchbill_core::{Error, Result};
use watchbill_estate::{Layout, sys::files};

use super::player::Cue;
use super::transcript::{CONTEXT_WINDOW, Transcript};

const MODEL: &str = "scripted-model";
const LANE_MODEL: &str = "scripted-small";

/// Dropping it kills its process with SIGKILL, and no hook says so.
pub struct Agent {
    layout: Layout,
    checkout: PathBuf,
    process: Child,
    replies: BufReader<ChildStdout>,
    transcript: Transcript,
    /// What it was told as it tried to stop.
    heard_late: String,
    pub thread_id: String,
    /// What it was told as it opened.
    pub opening: String,
}

/// A subagent of a scripted agent, which is at work until it is handed to `Agent::finish_lane`.
pub struct Lane {
    id: String,
    kind: &'static str,
    transcript: Transcript,
}

impl Lane {
    pub fn work(&mut self, replies: u32) -> Result<()> {
        (0..replies).try_for_each(|_| self.transcript.reply(watchbill_estate::now()))
    }
}

impl Agent {
    pub fn start(layout: &Layout, checkout: &Path) -> Result<Self> {
        Self::open(layout, checkout, watchbill_estate::new_id(), "startup")
    }

    /// Opens the conversation with exactly this id. `source` is the harness's word for how: `startup` or `resume`.
    pub fn open(layout: &Layout, checkout: &Path, thread_id: String, source: &str) -> Result<Self> {
        let program = layout.program()?.path;
        let spawned = super::sealed(layout, &program, checkout)
            .arg("play")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn();
        let mut process = spawned.map_err(|cause| Error::io("run", &program, cause))?;
        let replies =
            BufReader::new(process.stdout.take().ok_or_else(|| Error::internal("no pipe to an agent"))?);
        let (layout, checkout) = (layout.clone(), checkout.to_owned());
        let transcript = transcript_of(&layout, &thread_id)?;
        let mut agent = Self {
            layout,
            checkout,
            process,
            replies,
            transcript,
            thread_id,
            opening: String::new(),
            heard_late: String::new(),
        };
        agent.opening = agent.hear("SessionStart", json!({ "source": source }))?;
        Ok(agent)
    }

    /// As after `/clear`: the same process goes on, in a new conversation.
    pub fn clear(&mut self) -> Result<()> {
        self.hook("SessionEnd", json!({ "reason": "clear" }))?;
        self.thread_id = watchbill_estate::new_id();
        self.transcript = transcript_of(&self.layout, &self.thread_id)?;
        self.opening = self.hear("SessionStart", json!({ "source": "clear" }))?;
        Ok(())
    }

    pub fn move_to(&mut self, checkout: PathBuf) {
        self.checkout = checkout;
    }

    /// Begins a turn, and returns what Watchbill has said since its last tool call.
    pub fn prompt(&mut self, text: &str) -> Result<String> {
        self.transcript.prompt(text)?;
        Ok(std::mem::take(&mut self.heard_late)
            + &self.hear("UserPromptSubmit", json!({ "prompt": text }))?)
    }

    pub fn say(&mut self, text: &str) -> Result<()> {
        self.transcript.say(text)
    }

    pub fn read(&mut self, file: &str) -> Result<()> {
        let path = self.checkout.join(file);
        let read = || Ok((fs::read_to_string(&path).unwrap_or_default(), Value::Null));
        self.tool("Read", json!({ "file_path": path }), read).map(drop)
    }

    /// Really writes the file, unless the hook refuses.
    pub fn write(&mut self, file: &str, text: &str) -> Result<bool> {
        let path = self.checkout.join(file);
        self.tool("Write", json!({ "file_path": path, "content": text }), || {
            let details = written(&path, fs::read_to_string(&path).ok(), text);
            files::replace(&path, text).map(|()| (format!("Wrote {file}"), details))
        })
    }

    /// Really runs the command, unless the hook refuses.
    pub fn shell(&mut self, command: &str) -> Result<bool> {
        let (layout, checkout) = (self.layout.clone(), self.checkout.clone());
        let run = || Ok((super::shell(&layout, &checkout, command)?, Value::Null));
        self.tool("Bash", json!({ "command": command }), run)
    }

    /// Puts a question to the owner in a terminal that does not exist, and so stays blocked.
    pub fn ask(&mut self, question: &str) -> Result<()> {
        self.transcript.call("AskUserQuestion", &json!({ "questions": [{ "question": question }] }))?;
        self.hook("PreToolUse", json!({ "tool_name": "AskUserQuestion", "tool_input": {} })).map(drop)
    }

    pub fn log(&mut self, kind: &str, text: &str) -> Result<()> {
        self.watchbill(&["log", text, "--kind", kind], "").map(drop)
    }

    pub fn record(&mut self, kind: &str, text: &str, evidence: &str) -> Result<()> {
        self.watchbill(&["record", kind, text, "--evidence", evidence], "").map(drop)
    }

    /// Logs so many replies on each of the days before today, oldest first.
    pub fn worked_earlier(&mut self, replies_by_day: &[u32]) -> Result<()> {
        let (now, zone) = (watchbill_estate::now(), watchbill_estate::zone());
        for (days_back, replies) in (1..=replies_by_day.len() as u32).rev().zip(replies_by_day) {
            let noon = now.midnight(days_back, &zone).plus(Duration::from_secs(12 * 3600));
            (0..*replies).try_for_each(|_| self.transcript.reply(noon))?;
        }
        Ok(())
    }

    pub fn fill_context(&mut self, percent: i64) {
        self.transcript.fill_to(percent);
    }

    pub fn start_lane(&mut self, kind: &'static str, description: &str, brief: &str) -> Result<Lane> {
        let id: String = watchbill_estate::new_id();
        let path = self.transcript.path.with_extension("").join(format!("subagents/agent-{id}.jsonl"));
        let mut lane = Lane { id, kind, transcript: Transcript::open(path, LANE_MODEL)? };
        let input = json!({ "subagent_type": kind, "model": LANE_MODEL, "description": description, "prompt": brief });
        let mut call = json!({ "tool_name": "Agent", "tool_use_id": lane.id, "tool_input": input });
        let logged = self.transcript.call("Agent", &input)?;
        self.hook("PreToolUse", call.clone())?;
        lane.transcript.prompt(brief)?;
        lane.work(1)?;
        self.hook("SubagentStart", json!({ "agent_id": lane.id, "agent_type": kind }))?;
        call["tool_response"] = json!({ "agentId": lane.id });
        self.transcript.result(&logged, Ok(""), json!({ "agentId": lane.id, "isAsync": true }))?;
        self.hook("PostToolUse", call).map(|_| lane)
    }

    pub fn finish_lane(&mut self, mut lane: Lane, result: &str) -> Result<()> {
        lane.transcript.say(result)?;
        let stop = json!({ "agent_id": lane.id, "agent_type": lane.kind, "last_assistant_message": result });
        self.hook("SubagentStop", stop).map(drop)
    }

    /// Ends a turn with these words. False if the stop was blocked as not earned.
    pub fn stop(&mut self, words: &str) -> Result<bool> {
        self.say(words)?;
        let reply = self.hook("Stop", json!({ "background_tasks": [] }))?;
        let Some(notices) = reply["hookSpecificOutput"]["additionalContext"].as_str() else {
            return Ok(reply["decision"] != "block");
        };
        self.heard_late += notices;
        self.stop("Noted.")
    }

    /// `act` returns the call's output, and what else Claude Code would log of it.
    fn tool(
        &mut self,
        name: &str,
        input: Value,
        act: impl FnOnce() -> Result<(String, Value)>,
    ) -> Result<bool> {
        let logged = self.transcript.call(name, &input)?;
        let call = json!({ "tool_name": name, "tool_input": input });
        let reply = self.hook("PreToolUse", call.clone())?["hookSpecificOutput"].take();
        if !reply["permissionDecision"].is_null() && reply["permissionDecision"] != "allow" {
            let reason = reply["permissionDecisionReason"].as_str().unwrap_or_default();
            return self.transcript.result(&logged, Err(reason), Value::Null).map(|()| false);
        }
        let (output, details) = act()?;
        self.transcript.result(&logged, Ok(&output), details)?;
        self.hook("PostToolUse", call).map(|_| true)
    }

    fn hear(&mut self, name: &str, event: Value) -> Result<String> {
        let reply = self.hook(name, event)?;
        Ok(reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().to_owned())
    }

    fn hook(&mut self, name: &str, mut event: Value) -> Result<Value> {
        event["hook_event_name"] = json!(name);
        event["session_id"] = json!(self.thread_id);
        event["cwd"] = json!(self.checkout);
        event["model"] = json!(self.transcript.model);
        event["transcript_path"] = json!(self.transcript.path);
        event["context_window"] = json!({ "context_window_size": CONTEXT_WINDOW });
        let reply = self.watchbill(&["hook", "claude"], &event.to_string())?;
        Ok(serde_json::from_str(&reply).unwrap_or_default())
    }

    /// Runs a command as this session, and returns what it printed.
    pub fn watchbill(&mut self, args: &[&str], stdin: &str) -> Result<String> {
        let cue = Cue { args: args.iter().map(|arg| arg.to_string()).collect(), stdin: stdin.to_owned() };
        let mut exchange = || -> io::Result<String> {
            writeln!(self.process.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?, "{}", json!(cue))?;
            let mut line = String::new();
            self.replies.read_line(&mut line)?;
            Ok(serde_json::from_str(&line)?)
        };
        exchange().map_err(|cause| Error::internal(format!("a scripted agent stopped answering ({cause})")))
    }
}

/// A file that was written whole, as one hunk.
fn written(path: &Path, old: Option<String>, new: &str) -> Value {
    let Some(old) = old else { return json!({ "type": "create", "filePath": path, "content": new }) };
    let signed =
        |sign: char, text: &str| text.lines().map(|line| format!("{sign}{line}")).collect::<Vec<_>>();
    let (old, new) = (signed('-', &old), signed('+', new));
    let mut hunk = json!({ "oldStart": 1, "oldLines": old.len(), "newStart": 1, "newLines": new.len() });
    hunk["lines"] = json!([old, new].concat());
    json!({ "type": "update", "filePath": path, "structuredPatch": [hunk] })
}

fn transcript_of(layout: &Layout, thread_id: &str) -> Result<Transcript> {
    Transcript::open(layout.user.home.join(format!("transcripts/{thread_id}.jsonl")), MODEL)
}

impl Drop for Agent {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}
