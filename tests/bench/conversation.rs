//! A long conversation must open as a short one does, and a search must keep up with `rg`.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::{env, fs, time::Instant};

use serde_json::json;
use watchbill_core::base::id::SessionId;
use watchbill_core::model::conversation::PageAt;
use watchbill_estate::{Layout, api::Client, sys::window::Window};

use crate::timings::{Timings, must_not_grow};
use crate::{Outcome, project::Project};

const SIZES: [usize; 2] = [200_000, 200_000_000];
const MOST_MEMORY: f64 = 1.5;
const SEARCHED: (usize, usize) = (50, 20_000_000);
const TIMES_RG: f64 = 3.0;
const ROUNDS: usize = 10;
const PHRASE: &str = "the ledger of quinces";
/// Set for a process that only opens one conversation: the home, and the session's id.
const ALONE: [&str; 2] = ["BENCH_HOME", "BENCH_SESSION"];

pub fn opening() -> Outcome {
    let project = Project::new()?;
    let sessions = [session(&project, "short", SIZES[0])?, session(&project, "long", SIZES[1])?];
    let [small, large] = [peak_memory(&project, &sessions[0])?, peak_memory(&project, &sessions[1])?];
    println!("  peak memory: {small} kB at 200 kB, {large} kB at 200 MB; target {MOST_MEMORY} times");
    if large > small * MOST_MEMORY {
        return Err("the long conversation takes too much memory".into());
    }
    let window = Window::open(&project.layout())?;
    let client = Client::of_window(project.layout(), Ok(&window));
    must_not_grow(["200 kB", "200 MB"], |case| {
        let started = Instant::now();
        open(&client, sessions[case].clone()).map(|()| started.elapsed())
    })
}

pub fn searching() -> Outcome {
    let project = Project::new()?;
    for number in 0..SEARCHED.0 {
        session(&project, &format!("t{number}"), SEARCHED.1)?;
    }
    let window = Window::open(&project.layout())?;
    let client = Client::of_window(project.layout(), Ok(&window));
    let folder = folder(&project).display().to_string();
    let (mut own, mut rg) = (Timings::default(), Timings::default());
    for _ in 0..ROUNDS {
        let run =
            project.run("rg", &["--no-ignore", "--ignore-case", "--fixed-strings", PHRASE, &folder], "")?;
        rg.record(run.time);
        let started = Instant::now();
        let found = client.search_conversations(PHRASE.to_owned(), None)?;
        own.record(started.elapsed());
        if [found.hits.len(), run.stdout.lines().count()] != [SEARCHED.0; 2] {
            return Err("a search did not find the phrase once in each transcript".into());
        }
    }
    own.must_be_within(TIMES_RG, "1 GB", ("rg", &rg))
}

fn open(client: &Client, session: SessionId) -> Outcome {
    match client.conversation(session, None, PageAt::End)?.said.len() {
        0..20 => Err("the page is nearly empty".into()),
        _ => Ok(()),
    }
}

/// In kB, of a process of its own.
fn peak_memory(project: &Project, session: &SessionId) -> Outcome<f64> {
    let mut command = project.command(&env::current_exe()?.display().to_string(), &[]);
    let output = command.env(ALONE[0], project.home()).env(ALONE[1], session.as_str()).output()?;
    let status = String::from_utf8(output.stdout)?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    let peak = peak.ok_or_else(|| String::from_utf8_lossy(&output.stderr).into_owned())?;
    Ok(peak.trim_end_matches("kB").trim().parse()?)
}

/// `None` unless this process was started by `peak_memory`.
pub fn open_alone() -> Option<Outcome> {
    let (home, session) = (PathBuf::from(env::var_os(ALONE[0])?), env::var(ALONE[1]).ok()?);
    let layout = Layout { estate: home.join("estate"), ..Layout::scratch(&home) };
    let run = || {
        open(&Client::of_window(layout.clone(), Ok(&Window::open(&layout)?)), session.into())?;
        print!("{}", fs::read_to_string("/proc/self/status")?);
        Ok(())
    };
    Some(run())
}

fn folder(project: &Project) -> PathBuf {
    project.home().join("transcripts")
}

/// The transcript is written after the session's only hook, which would otherwise count its tokens.
fn session(project: &Project, thread: &str, bytes: usize) -> Outcome<SessionId> {
    fs::create_dir_all(folder(project))?;
    let path = folder(project).join(format!("{thread}.jsonl"));
    project.hook("SessionStart", thread, json!({ "transcript_path": path }))?;
    write(&path, bytes)?;
    let sql = "SELECT id FROM sessions WHERE thread = ?";
    Ok(project.database()?.query_row(sql, [thread], |row| row.get::<_, String>(0))?.into())
}

/// Turns of a prompt, a command, its output and a reply. The phrase is in one reply, half way through.
fn write(path: &Path, bytes: usize) -> Outcome {
    let mut file = BufWriter::new(fs::File::create(path)?);
    let output = "test pay::the_retry_reuses_the_key_of_the_first_charge ... ok\n".repeat(40);
    let (mut written, mut has_phrase) = (0, false);
    while written < bytes {
        let (id, is_due) = (format!("toolu_{written:012}"), !has_phrase && written > bytes / 2);
        has_phrase |= is_due;
        let reply =
            format!("The tests pass, and {} is up to date.", if is_due { PHRASE } else { "the ledger" });
        let turn = [
            ("user", json!("Run the tests of the payment retry, and tell me what they show.")),
            (
                "assistant",
                json!([{ "type": "tool_use", "id": id, "name": "Bash", "input": { "command": "cargo test pay" } }]),
            ),
            ("user", json!([{ "type": "tool_result", "tool_use_id": id, "content": output }])),
            ("assistant", json!([{ "type": "text", "text": reply }])),
        ];
        for (kind, content) in turn {
            let message = json!({ "role": kind, "content": content });
            let line = json!({ "uuid": format!("{written:032}"), "type": kind, "timestamp": "2026-03-01T12:00:00.000Z", "message": message }).to_string();
            writeln!(file, "{line}")?;
            written += line.len() + 1;
        }
    }
    Ok(file.flush()?)
}
