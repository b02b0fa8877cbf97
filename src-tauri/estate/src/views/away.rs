//! Notes outcomes as they happen, and sums up those that the owner has not seen.
//!
//! Each note is a named value, `away/<outcome>/<time>/<project>/<id>`. So the newest of an outcome are one range of
//! an index that exists already, however large the estate, and no flood of one outcome hides another.

use watchbill_core::Result;
use watchbill_core::base::time::Timestamp;
use watchbill_core::model::absence::{Absence, Presence};
use watchbill_core::rules::away::{self, AwayLine, AwayOutcome, AwaySummary};

use crate::db::store::{Db, Keep};
use crate::views::spending;
use crate::{Estate, db::outcomes, projects::project, sessions::registry, sys::window::Window};

const PRESENCE: &str = "presence";
const PRUNED_AT_ONCE: i64 = 2000;

/// `shown_until` is that of the summary on screen.
pub fn dismiss_away(estate: &Estate, _: &Window, shown_until: Timestamp) -> Result<Option<AwaySummary>> {
    unread_after(estate, |presence, _| presence.dismiss(shown_until))
}

/// From `since`, or else all that the owner has not seen in the window. It dismisses nothing.
pub(crate) fn since(estate: &Estate, since: Option<Timestamp>) -> Result<AwaySummary> {
    let unseen = presence(&estate.db)?.unseen(crate::now());
    summary(estate, Absence { since: since.unwrap_or(unseen.since), ..unseen })
}

pub(crate) fn unread_after(
    estate: &Estate,
    change: impl FnOnce(&mut Presence, Timestamp),
) -> Result<Option<AwaySummary>> {
    let Some(unread) = change_presence(estate, change)?.unread else { return Ok(None) };
    let summary = summary(estate, unread)?;
    if summary.has_news() {
        return Ok(Some(summary));
    }
    // Left unread, a quiet absence would make the next one seem to start with it.
    change_presence(estate, |presence, _| presence.dismiss(unread.until)).map(|_| None)
}

fn change_presence(estate: &Estate, change: impl FnOnce(&mut Presence, Timestamp)) -> Result<Presence> {
    estate.db.write(Keep::Activity, |tx| {
        let mut presence = presence(tx)?;
        change(&mut presence, tx.now);
        tx.set(PRESENCE, &presence).map(|()| presence)
    })
}

fn summary(estate: &Estate, absence: Absence) -> Result<AwaySummary> {
    let Absence { since, until } = absence;
    let sql = "SELECT doc FROM named WHERE name BETWEEN ? AND ? || '~' ORDER BY name DESC LIMIT ?";
    let mut groups = Vec::new();
    for &outcome in AwayOutcome::ALL {
        let range =
            (outcomes::key(outcome, since), outcomes::key(outcome, until), away::MOST_READ as i64 + 1);
        let mut happened: Vec<AwayLine> = estate.db.docs(sql, range)?;
        if outcome == AwayOutcome::Stalled {
            happened
                .extend(registry::live(&estate.db)?.iter().filter_map(|it| AwayLine::waiting(it, absence)));
        }
        groups.extend(away::group(outcome, happened));
    }
    Ok(AwaySummary {
        since,
        until,
        groups,
        spent: spending::during(&estate.db, &project::projects(estate)?, absence)?,
    })
}

/// Notes are kept for as long as activity is.
pub(crate) fn prune_away(estate: &Estate, cutoff: Timestamp) -> Result<()> {
    let sql = "DELETE FROM named WHERE name IN (SELECT name FROM named WHERE name > ? AND name < ? LIMIT ?)";
    for &outcome in AwayOutcome::ALL {
        let range = (format!("away/{outcome}/"), outcomes::key(outcome, cutoff), PRUNED_AT_ONCE);
        while estate.db.write(Keep::Activity, |tx| tx.run(sql, range.clone()))? > 0 {}
    }
    Ok(())
}

pub(crate) fn presence(db: &Db) -> Result<Presence> {
    db.get(PRESENCE).map(Option::unwrap_or_default)
}
