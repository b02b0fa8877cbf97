//! What a restore point costs: the whole hook that makes it, against git's own look at the same files.

use std::{fs, thread, time::Duration};

use serde_json::json;

use crate::project::{Project, WATCHBILL};
use crate::tool::{begin_turn, call};
use crate::{Outcome, timings::Timings};

const WARM_UP: usize = 3;
const ROUNDS: usize = 30;
const UNCHANGED_TIMES_STATUS: f64 = 1.5;
const CHANGED_TIMES_STATUS: f64 = 2.5;
const POINTS: usize = 1000;
const TIMES_ONE_POINT: f64 = 2.0;

fn prepared(files: usize) -> Outcome<Project> {
    let project = begin_turn(Project::with_files(files)?)?;
    // Git trusts no file that is as new as its index, and the first point may be left to the background.
    thread::sleep(Duration::from_millis(1100));
    project.run("git", &["status"], "")?;
    while points(&project)?.last().is_none_or(|it| (*it as usize) < files) {
        thread::sleep(Duration::from_millis(200));
    }
    Ok(project)
}

/// How many files each point changed. This process runs the hooks, so `timeline` would take it for a session.
fn points(project: &Project) -> Outcome<Vec<u32>> {
    let folder =
        fs::read_dir(project.layout().estate.join("points"))?.next().ok_or("there is no store")??;
    let store = rusqlite::Connection::open(folder.path().join("points.db"))?;
    let mut files = store.prepare("SELECT files FROM points ORDER BY id")?;
    Ok(files.query_map((), |row| row.get(0))?.collect::<Result<_, _>>()?)
}

fn hook(project: &Project, event: &str, round: usize) -> Outcome<Duration> {
    let input = call(project, event, round, "Bash", json!({ "command": "cargo fmt" }));
    Ok(project.run(WATCHBILL, &["hook", "claude"], &input)?.time)
}

fn edit(project: &Project, number: usize, round: usize) -> Outcome {
    let file = project.repo.join(format!("src/{}/{number}.txt", number / 100));
    Ok(fs::write(&file, fs::read_to_string(&file)? + &format!("Line {round}\n"))?)
}

pub fn cost(files: usize) -> Outcome {
    let project = prepared(files)?;
    fs::copy(project.repo.join(".git/index"), project.home().join("index"))?;
    let second_index = || -> Outcome<Duration> {
        let git = |verb: &[&str]| {
            let index = format!("GIT_INDEX_FILE={}", project.home().join("index").display());
            project.run("env", &[&[&index, "git"], verb].concat(), "").map(|it| it.time)
        };
        Ok(git(&["add", "-A"])? + git(&["write-tree"])?)
    };
    let status =
        || project.run("git", &["--no-optional-locks", "status", "--porcelain"], "").map(|it| it.time);
    let mut timings: [[Timings; 3]; 2] = Default::default();
    let before = points(&project)?.len();
    for round in 0..WARM_UP + ROUNDS {
        let unchanged = [hook(&project, "PreToolUse", round)?, status()?, second_index()?];
        (0..10).try_for_each(|each| edit(&project, (each * files / 10 + round * 101) % files, round))?;
        let changed = [hook(&project, "PostToolUse", round)?, status()?, second_index()?];
        for (timings, times) in timings.iter_mut().zip([unchanged, changed]).filter(|_| round >= WARM_UP) {
            timings.iter_mut().zip(times).for_each(|(timings, time)| timings.record(time));
        }
    }
    if points(&project)?.iter().skip(before).filter(|it| **it == 10).count() != WARM_UP + ROUNDS {
        return Err("not every change has its point".into());
    }
    let cases = [("nothing changed", UNCHANGED_TIMES_STATUS), ("ten changed", CHANGED_TIMES_STATUS)];
    let outcomes = timings.iter().zip(cases).flat_map(|([point, status, index], (name, target))| {
        [
            point.must_be_within(target, name, ("git status", status)),
            point.must_be_within(1.0, name, ("add, write-tree", index)),
        ]
    });
    outcomes.collect::<Vec<_>>().into_iter().collect()
}

pub fn space() -> Outcome {
    let project = prepared(10_000)?;
    let size = || -> Outcome<f64> {
        let used = project.run("sh", &["-c", "du -sb \"$WATCHBILL_HOME/points\" | cut -f 1"], "")?;
        Ok(used.stdout.trim().parse()?)
    };
    let (one, before) = (size()?, points(&project)?.len());
    for round in 0..POINTS {
        hook(&project, "PreToolUse", round)?;
        edit(&project, round * 7 % 10_000, round)?;
        hook(&project, "PostToolUse", round)?;
    }
    let (all, made) = (size()?, points(&project)?.len() - before);
    println!("  one point        {:.0} kB\n  {made} more        {:.0} kB", one / 1000.0, all / 1000.0);
    println!("  ratio  {:.2}; target {TIMES_ONE_POINT}", all / one);
    if made < POINTS || all / one >= TIMES_ONE_POINT {
        Err("the points take too much space, or were not made".into())
    } else {
        Ok(())
    }
}
