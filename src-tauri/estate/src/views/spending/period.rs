//! What each project spent between two moments.

use watchbill_core::Result;
use watchbill_core::base::id::ProjectId;
use watchbill_core::model::spend::{Cost, Pricer, Tally};
use watchbill_core::model::{absence::Absence, project::Project};
use watchbill_core::rules::away::{AwaySpend, ProjectSpend};

use crate::db::store::{Db, parsed, word};
use crate::projects::policy;
use crate::sessions::spend::{self, Charged, slot_of, start_of};

/// Only the newest closed sessions are looked at, so that a long history costs little. Imported ones are not
/// among them.
const UNKNOWN: &str = "SELECT count(*) FROM (
        SELECT doc FROM sessions WHERE live = 1
        UNION ALL SELECT doc FROM (SELECT doc FROM sessions WHERE +live = 0 ORDER BY rowid DESC LIMIT 500))
    WHERE doc ->> 'last_seen_at' >= ? AND doc ->> 'started_at' <= ? AND doc ->> '$.vitals.tokens.state' != 'KNOWN'";

const AT_THE_EDGES: &str = "SELECT * FROM (
        SELECT ifnull((SELECT project FROM sessions WHERE id = account), (SELECT project FROM lanes WHERE id = account))
            AS project, slot, doc FROM replies WHERE slot IN (?, ?))
    WHERE project NOT NULL";

/// Sums are kept by the quarter hour, so the replies of the first and last that lie outside the absence are taken off.
pub(crate) fn during(db: &Db, projects: &[Project], Absence { since, until }: Absence) -> Result<AwaySpend> {
    let (first, last) = (slot_of(since), slot_of(until));
    let edges: Vec<(ProjectId, i64, Charged)> =
        db.all(AT_THE_EDGES, [first, last], |row| Ok((word(row, 0)?, row.get(1)?, parsed(row, 2)?)))?;
    let is_exact = edges.iter().all(|(_, slot, reply)| *slot != first || reply.at.is_some());
    let counted_from = if is_exact { since } else { start_of(first) };
    let mut spent = AwaySpend {
        counted_from,
        projects: Vec::new(),
        unknown_sessions: db.number(UNKNOWN, [since.to_string(), until.to_string()])? as u32,
        is_news: false,
    };
    let is_inside = |reply: &Charged| reply.at.is_some_and(|at| (counted_from..=until).contains(&at));
    for project in projects {
        let sums = spend::sums(db, &project.id, first..=last)?;
        let mut tokens: i64 = sums.iter().map(|sum| sum.tokens.total()).sum();
        let mut cost = sums.iter().map(|sum| sum.cost).fold(Cost::default(), Cost::plus);
        let prices = policy::trusted(db, &project.id)?.prices;
        let mut pricer = Pricer::new(&prices);
        let own = || edges.iter().filter(|(whose, ..)| *whose == project.id);
        for (_, slot, reply) in own().filter(|(.., reply)| reply.at.is_some() && !is_inside(reply)) {
            for request in reply.usage.requests() {
                let mut tally = Tally::default();
                tally.change(request, i64::saturating_add);
                let model = request.advisor.as_ref().unwrap_or(&reply.by);
                cost.at_least =
                    (cost.at_least - pricer.cost(model, start_of(*slot), &tally).at_least).max(0.0);
                tokens -= tally.tokens.total();
            }
        }
        if tokens <= 0 {
            continue;
        }
        spent.is_news |= own().any(|(.., reply)| is_inside(reply) && reply.at >= Some(since))
            || sums.iter().any(|sum| sum.at > start_of(first) && sum.at < start_of(last));
        spent.projects.push(ProjectSpend {
            project: project.id.clone(),
            name: project.name.clone(),
            tokens,
            dollars: cost.whole(),
            dollars_at_least: cost.at_least,
        });
    }
    spent.projects.sort_by_key(|project| std::cmp::Reverse(project.tokens));
    Ok(spent)
}
