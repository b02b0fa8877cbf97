//! What each project spent between two moments.

use watchbill_core::{
    Result,
    absence::Absence,
    away::{AwaySpend, ProjectSpend},
    project::Project,
    spend::{self, Tokens},
    time::Timestamp,
};

use super::{SLOT_MILLIS, slot_of};
use crate::{policy, store::Db};

const BY_MODEL: &str = "SELECT model, sum(input), sum(cache_write), sum(cache_read), sum(output), max(slot)
                        FROM spend WHERE project = ? AND slot BETWEEN ? AND ? GROUP BY model";
/// Only the newest closed sessions are looked at, so that a long history costs little. Imported ones are not
/// among them.
const UNKNOWN: &str = "SELECT count(*) FROM (
        SELECT doc FROM sessions WHERE live = 1
        UNION ALL SELECT doc FROM (SELECT doc FROM sessions WHERE +live = 0 ORDER BY rowid DESC LIMIT 500))
    WHERE doc ->> 'last_seen_at' >= ? AND doc ->> 'started_at' <= ? AND doc ->> '$.vitals.tokens.state' != 'KNOWN'";

pub(crate) fn during(db: &Db, projects: &[Project], Absence { since, until }: Absence) -> Result<AwaySpend> {
    let (first, last) = (slot_of(since), slot_of(until));
    let mut spent = AwaySpend {
        counted_from: Timestamp::from_unix_millis(first * SLOT_MILLIS).unwrap_or(since),
        projects: Vec::new(),
        unknown_sessions: db.number(UNKNOWN, [since.to_string(), until.to_string()])? as u32,
        is_news: false,
    };
    for project in projects {
        let models = db.all(BY_MODEL, (project.id.as_str(), first, last), |row| {
            let tokens = Tokens {
                input: row.get(1)?,
                cache_write: row.get(2)?,
                cache_read: row.get(3)?,
                output: row.get(4)?,
            };
            Ok((row.get::<_, String>(0)?, tokens, row.get::<_, i64>(5)?))
        })?;
        if models.is_empty() {
            continue;
        }
        let prices = policy::trusted(db, &project.id)?.prices;
        spent.is_news |= models.iter().any(|(.., newest)| *newest > first);
        spent.projects.push(ProjectSpend {
            project: project.id.clone(),
            name: project.name.clone(),
            tokens: models.iter().map(|(_, tokens, _)| tokens.total()).sum(),
            dollars: models.iter().map(|(model, tokens, _)| spend::dollars(model, *tokens, &prices)).sum(),
        });
    }
    spent.projects.sort_by_key(|project| std::cmp::Reverse(project.tokens));
    Ok(spent)
}
