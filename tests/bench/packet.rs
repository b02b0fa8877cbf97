//! The packet must cost the same however long the ledger has grown.

use crate::project::{Project, WATCHBILL};
use crate::{Outcome, timings::must_not_grow};

const ENTRIES: [u32; 2] = [100, 100_000];

pub fn run() -> Outcome {
    let projects = [with_entries(ENTRIES[0])?, with_entries(ENTRIES[1])?];
    must_not_grow(["100 entries", "100,000 entries"], |case| {
        let packet = projects[case].run(WATCHBILL, &["packet"], "")?;
        if !packet.stdout.contains(&format!("Step {} is done", ENTRIES[case])) {
            return Err(format!("the packet lacks the newest entry: {}", packet.stdout).into());
        }
        Ok(packet.time)
    })
}

/// The one ship is the oldest entry and there is no correction, so a search without an index would show.
fn with_entries(entries: u32) -> Outcome<Project> {
    let project = Project::new()?;
    project.run(WATCHBILL, &["log", "The shop is open", "--kind", "ship"], "")?;
    project.database()?.execute(
        "WITH RECURSIVE steps (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM steps WHERE n < ?)
         INSERT INTO ledger (project, seq, at, kind, text, author)
         SELECT project, n, at, 'note', 'Step ' || n || ' is done', author FROM steps, ledger WHERE seq = 1",
        [entries],
    )?;
    Ok(project)
}
