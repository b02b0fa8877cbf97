//! Notes outcomes as they happen, and sums up those that the owner has not seen.
//!
//! Each note is a named value, `away/<outcome>/<time>/<project>/<id>`. So the newest of an outcome are one range of
//! an index that exists already, however large the estate, and no flood of one outcome hides another.

use watchbill_core::{
    Result,
    absence::{Absence, Presence},
    away::{self, AwayLine, AwayOutcome, AwaySubject, AwaySummary},
    time::Timestamp,
};

use crate::{
    Estate,
    registry::{self, Actor},
    spend,
    store::{Db, Keep, Tx},
    window::Window,
};

const PRESENCE: &str = "presence";
const PRUNED_AT_ONCE: i64 = 2000;

impl Estate {
    /// The owner is at the window, which has just opened if `is_opening`. Returns what they have yet to dismiss.
    pub fn owner_looks(&self, _: &Window, is_opening: bool) -> Result<Option<AwaySummary>> {
        let was_gone = is_opening || self.owner_is_away()?;
        if presence(&self.db)?.is_return(crate::now(), was_gone) {
            // A kill is noted only when it is found, and that has to fall within the absence.
            self.settle()?;
        }
        self.unread_after(|presence, now| presence.look(now, was_gone))
    }

    /// `shown_until` is that of the summary on screen.
    pub fn dismiss_away(&self, _: &Window, shown_until: Timestamp) -> Result<Option<AwaySummary>> {
        self.unread_after(|presence, _| presence.dismiss(shown_until))
    }

    /// From `since`, or else all that the owner has not seen in the window. It dismisses nothing.
    pub fn away(&self, asker: &Actor, since: Option<Timestamp>) -> Result<AwaySummary> {
        asker.must_be_owner("read what happened across projects")?;
        self.settle()?;
        let unseen = presence(&self.db)?.unseen(crate::now());
        self.summary(Absence { since: since.unwrap_or(unseen.since), ..unseen })
    }

    fn unread_after(&self, change: impl FnOnce(&mut Presence, Timestamp)) -> Result<Option<AwaySummary>> {
        let Some(unread) = self.change_presence(change)?.unread else { return Ok(None) };
        let summary = self.summary(unread)?;
        if summary.has_news() {
            return Ok(Some(summary));
        }
        // Left unread, a quiet absence would make the next one seem to start with it.
        self.change_presence(|presence, _| presence.dismiss(unread.until)).map(|_| None)
    }

    fn change_presence(&self, change: impl FnOnce(&mut Presence, Timestamp)) -> Result<Presence> {
        self.db.write(Keep::Activity, |tx| {
            let mut presence = presence(tx)?;
            change(&mut presence, tx.now);
            tx.set(PRESENCE, &presence).map(|()| presence)
        })
    }

    fn summary(&self, absence: Absence) -> Result<AwaySummary> {
        let Absence { since, until } = absence;
        let sql = "SELECT doc FROM named WHERE name BETWEEN ? AND ? || '~' ORDER BY name DESC LIMIT ?";
        let mut groups = Vec::new();
        for &outcome in AwayOutcome::ALL {
            let range = (key(outcome, since), key(outcome, until), away::MOST_READ as i64 + 1);
            let mut happened: Vec<AwayLine> = self.db.docs(sql, range)?;
            if outcome == AwayOutcome::Stalled {
                happened
                    .extend(registry::live(&self.db)?.iter().filter_map(|it| AwayLine::waiting(it, absence)));
            }
            groups.extend(away::group(outcome, happened));
        }
        Ok(AwaySummary { since, until, groups, spent: spend::during(&self.db, &self.projects()?, absence)? })
    }

    /// Notes are kept for as long as activity is.
    pub(crate) fn prune_away(&self, cutoff: Timestamp) -> Result<()> {
        let sql =
            "DELETE FROM named WHERE name IN (SELECT name FROM named WHERE name > ? AND name < ? LIMIT ?)";
        for &outcome in AwayOutcome::ALL {
            let range = (format!("away/{outcome}/"), key(outcome, cutoff), PRUNED_AT_ONCE);
            while self.db.write(Keep::Activity, |tx| tx.run(sql, range.clone()))? > 0 {}
        }
        Ok(())
    }
}

pub(crate) fn note(tx: &Tx, outcome: AwayOutcome, subject: impl Into<AwaySubject>, text: &str) -> Result<()> {
    note_line(tx, outcome, &AwayLine::new(subject, text, tx.now))
}

/// For what is found some time after it happened.
pub(crate) fn note_line(tx: &Tx, outcome: AwayOutcome, line: &AwayLine) -> Result<()> {
    tx.set(&format!("{}/{}/{}", key(outcome, line.at), line.subject.project, line.subject.id), line)
}

fn key(outcome: AwayOutcome, at: Timestamp) -> String {
    format!("away/{outcome}/{at}")
}

fn presence(db: &Db) -> Result<Presence> {
    db.get(PRESENCE).map(Option::unwrap_or_default)
}
