//! A search must cost little more than FTS5's own query, and the same however much there is to search.

use std::time::Instant;

use rusqlite::Connection;
use watchbill_core::model::search::Search;
use watchbill_estate::{Estate, views::search};

use crate::project::{Project, WATCHBILL};
use crate::{Outcome, timings::Timings};

const SESSIONS: u32 = 10_000;
const ENTRIES: u32 = 1_000_000;
const ROUNDS: usize = 200;
const TIMES_PLAIN: f64 = 10.0;
const TIMES_A_TENTH: f64 = 3.0;
/// What is typed, the same for plain FTS5, and how many hits a page then has.
const CASES: [(&str, &str, &str, usize); 5] = [
    ("a rare word", "heisenbug", "heisenbug", 1),
    ("a common word", "login", "login", 16),
    ("a short prefix", "l", "l*", 16),
    ("a long prefix", "authenticatio", "authenticatio*", 8),
    ("a common word and a rare one", "login heisenbug", "login heisenbug", 1),
];

pub fn run() -> Outcome {
    let projects = [filled(SESSIONS / 10, ENTRIES / 10)?, filled(SESSIONS, ENTRIES)?];
    let estates = [Estate::open(projects[0].layout())?, Estate::open(projects[1].layout())?];
    let plain = plain_index(&projects[1])?;
    let mut plain = plain.prepare(
        "SELECT snippet(plain, 0, '[', ']', '…', 32) FROM plain WHERE plain MATCH ? ORDER BY rowid DESC LIMIT ?",
    )?;
    let mut outcome = Ok(());
    for (name, typed, expression, hits) in CASES {
        println!(" {name}");
        let search = Search { text: typed.to_owned(), ..Search::default() };
        let (mut ours, mut theirs) = ([Timings::default(), Timings::default()], Timings::default());
        for _ in 0..ROUNDS {
            for (estate, timings) in estates.iter().zip(&mut ours) {
                timed(timings, hits, || Ok(search::find(estate, &search)?.hits.len()))?;
            }
            timed(&mut theirs, hits, || {
                let snippets = plain.query_map((expression, hits as i64), |row| row.get(0))?;
                Ok(snippets.collect::<Result<Vec<String>, _>>()?.len())
            })?;
        }
        outcome = outcome
            .and(ours[1].must_be_within(TIMES_PLAIN, "search", ("plain FTS5", &theirs)))
            .and(ours[1].must_be_within(TIMES_A_TENTH, "search", ("on a tenth", &ours[0])));
    }
    outcome
}

/// A search that found nothing would be fast too.
fn timed(timings: &mut Timings, expected: usize, search: impl FnOnce() -> Outcome<usize>) -> Outcome {
    let started = Instant::now();
    let found = search()?;
    timings.record(started.elapsed());
    if found == expected { Ok(()) } else { Err(format!("{found} hits, where {expected} were due").into()) }
}

/// The rare word is in the oldest entry, and the common one is in every entry and session.
fn filled(sessions: u32, entries: u32) -> Outcome<Project> {
    let project = Project::new()?;
    project.run(WATCHBILL, &["log", "The login has a heisenbug"], "")?;
    project.add_closed_sessions(sessions)?;
    let database = project.database()?;
    let steps = "WITH RECURSIVE steps (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM steps WHERE n < ?)";
    database.execute(
        &format!(
            "{steps} INSERT INTO ledger (project, seq, at, kind, text, author)
             SELECT project, n + 1, at, 'note', format('Login step %d: authentication is done in lib%d', n, n % 997), author
             FROM steps, ledger WHERE id = 1"
        ),
        [entries],
    )?;
    search::rebuild_search(&Estate::open(project.layout())?)?;
    Ok(project)
}

/// The same texts in an FTS5 table with every default.
fn plain_index(project: &Project) -> Outcome<Connection> {
    let plain = Connection::open(project.home().join("plain.db"))?;
    plain.execute("ATTACH ? AS estate", [project.layout().database().to_string_lossy()])?;
    plain.execute_batch(
        "CREATE VIRTUAL TABLE plain USING fts5 (text);
         INSERT INTO plain SELECT text FROM ledger UNION ALL SELECT doc ->> 'title' FROM sessions;
         DETACH estate",
    )?;
    Ok(plain)
}
