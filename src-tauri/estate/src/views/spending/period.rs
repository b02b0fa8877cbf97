//! What each project spent between two moments.

use watchbill_core::Result;
use watchbill_core::model::{absence::Absence, project::Project, spend::Cost};
use watchbill_core::rules::away::{AwaySpend, ProjectSpend};

use crate::db::store::Db;
use crate::sessions::spend::{self, slot_of, start_of};

/// Only the newest closed sessions are looked at, so that a long history costs little. Imported ones are not
/// among them.
const UNKNOWN: &str = "SELECT count(*) FROM (
        SELECT doc FROM sessions WHERE live = 1
        UNION ALL SELECT doc FROM (SELECT doc FROM sessions WHERE +live = 0 ORDER BY rowid DESC LIMIT 500))
    WHERE doc ->> 'last_seen_at' >= ? AND doc ->> 'started_at' <= ? AND doc ->> '$.vitals.tokens.state' != 'KNOWN'";

pub(crate) fn during(db: &Db, projects: &[Project], Absence { since, until }: Absence) -> Result<AwaySpend> {
    let (first, last) = (slot_of(since), slot_of(until));
    let mut spent = AwaySpend {
        counted_from: start_of(first),
        projects: Vec::new(),
        unknown_sessions: db.number(UNKNOWN, [since.to_string(), until.to_string()])? as u32,
        is_news: false,
    };
    for project in projects {
        let sums = spend::sums(db, &project.id, first..=last)?;
        if sums.is_empty() {
            continue;
        }
        spent.is_news |= sums.iter().any(|sum| sum.at > spent.counted_from);
        let cost = sums.iter().map(|sum| sum.cost).fold(Cost::default(), Cost::plus);
        spent.projects.push(ProjectSpend {
            project: project.id.clone(),
            name: project.name.clone(),
            tokens: sums.iter().map(|sum| sum.tokens.total()).sum(),
            dollars: cost.whole(),
            dollars_at_least: cost.at_least,
        });
    }
    spent.projects.sort_by_key(|project| std::cmp::Reverse(project.tokens));
    Ok(spent)
}
