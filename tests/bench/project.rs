//! A registered scratch project, sealed off from the user's home and estate.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;
use watchbill_estate::Layout;

use crate::Outcome;

/// A copy, as an installed program is. The file that the linker has just written is slower to page in.
pub const WATCHBILL: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/watchbill");

pub struct Project {
    pub repo: PathBuf,
    home: TempDir,
}

pub struct Run {
    pub time: Duration,
    pub stdout: String,
}

impl Project {
    pub fn new() -> Outcome<Self> {
        // Under `target/`, because /tmp is often in memory, which would flatter the database.
        let home = TempDir::new_in(env!("CARGO_TARGET_TMPDIR"))?;
        let repo = home.path().join("shop");
        std::fs::create_dir(&repo)?;
        let identity = "[user]\nname = Owner\nemail = owner@example.invalid\n";
        std::fs::write(home.path().join(".gitconfig"), identity)?;
        let project = Self { repo, home };
        project.run("git", &["init"], "")?;
        project.run("git", &["commit", "--allow-empty", "-m", "Start"], "")?;
        project.run(WATCHBILL, &["init", "--harness", "claude"], "")?;
        Ok(project)
    }

    /// With this many small files committed, a hundred to a folder.
    pub fn with_files(files: usize) -> Outcome<Self> {
        let project = Self::new()?;
        for number in 0..files {
            let folder = project.repo.join(format!("src/{}", number / 100));
            std::fs::create_dir_all(&folder)?;
            std::fs::write(folder.join(format!("{number}.txt")), format!("File {number}\n"))?;
        }
        project.commit_all().map(|()| project)
    }

    pub fn commit_all(&self) -> Outcome {
        self.run("git", &["add", "--all"], "")?;
        self.run("git", &["-c", "gc.auto=0", "commit", "--quiet", "-m", "Add files"], "").map(drop)
    }

    /// One live session, `first`, and closed copies of it up to this many in all.
    pub fn add_closed_sessions(&self, sessions: u32) -> Outcome {
        self.hook("SessionStart", "first", json!({}))?;
        self.database()?.execute(
            "WITH RECURSIVE steps (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM steps WHERE n < ?)
             INSERT INTO sessions SELECT 's' || n, project, host, harness, 't' || n, 0,
             json_set(doc, '$.id', 's' || n, '$.title', 'Login work ' || n, '$.status', 'CLOSED'), tracking
             FROM steps, sessions WHERE thread = 'first'",
            [sessions],
        )?;
        Ok(())
    }

    pub fn hook(&self, name: &str, thread: &str, mut fields: Value) -> Outcome<Run> {
        fields["hook_event_name"] = json!(name);
        fields["session_id"] = json!(thread);
        fields["cwd"] = json!(self.repo);
        self.run(WATCHBILL, &["hook", "claude"], &fields.to_string())
    }

    pub fn layout(&self) -> Layout {
        Layout { estate: self.home().join("estate"), ..Layout::scratch(self.home()) }
    }

    pub fn database(&self) -> Outcome<rusqlite::Connection> {
        Ok(rusqlite::Connection::open(self.layout().database())?)
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    pub fn command(&self, program: &str, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command
            .args(args)
            .current_dir(&self.repo)
            .env_clear()
            .env("PATH", "/usr/local/bin:/usr/bin:/bin")
            .env("HOME", self.home())
            .env("WATCHBILL_HOME", self.home().join("estate"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    /// Times a program from its start to its exit, with `input` on a pipe, as a harness runs a hook.
    pub fn run(&self, program: &str, args: &[&str], input: &str) -> Outcome<Run> {
        let mut command = self.command(program, args);
        let started = Instant::now();
        let mut child = command.spawn()?;
        if let Some(mut stdin) = child.stdin.take() {
            stdin.write_all(input.as_bytes())?;
        }
        let output = child.wait_with_output()?;
        let time = started.elapsed();

        if !output.status.success() {
            let stderr = String::from_utf8_lossy(&output.stderr);
            return Err(format!("{program} {args:?}: {}: {stderr}", output.status).into());
        }
        let stdout = String::from_utf8(output.stdout)?;
        Ok(Run { time, stdout })
    }
}
