//! Notes outcomes as they happen, and sums up those that the owner has not seen.
//!
//! Each note is a named value, `away/<outcome>/<time>/<project>/<id>`. So the newest of an outcome are one range of
//! an index that exists already, however large the estate, and no flood of one outcome hides another.

use std::{collections::BTreeMap, time::Duration};

use watchbill_core::Result;
use watchbill_core::base::{id::SessionId, time::Timestamp};
use watchbill_core::model::absence::{Absence, Presence};
use watchbill_core::model::{approval::Approval, conversation::Headline};
use watchbill_core::rules::away::{self, AwayKind, AwayLine, AwayOutcome, AwaySubject, AwaySummary};

use crate::db::store::{Db, Keep};
use crate::sys::window::Window;
use crate::views::{away_work, headlines, spending};
use crate::{Estate, db::outcomes, guard::approval, projects::project, sessions::registry};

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
    let (live, projects) = (registry::live(&estate.db)?, project::projects(estate)?);
    let (requests, mut names) = (requests_during(&estate.db, absence)?, Names::new(estate));
    let mut found = away_work::during(estate, &projects, absence)?;
    found.extend(requests.iter().filter_map(AwayLine::of_request));
    for session in live.iter().filter(|it| (since..=until).contains(&it.last_seen_at)) {
        let is_its_question = |it: &Approval| {
            it.session.as_ref() == Some(&session.id)
                && it.state.is_open()
                && AwayLine::of_request(it).is_some_and(|(outcome, _)| outcome == AwayOutcome::Asked)
        };
        if !requests.iter().any(is_its_question) {
            let said = names.headline(&session.id).and_then(|it| it.last_said.as_deref());
            found
                .extend(said.and_then(|it| AwayLine::asking(session, it)).map(|it| (AwayOutcome::Asked, it)));
            found.extend(AwayLine::waiting(session, absence).map(|it| (AwayOutcome::Stalled, it)));
        }
    }
    let mut groups = Vec::new();
    for &outcome in AwayOutcome::ALL {
        let range =
            (outcomes::key(outcome, since), outcomes::key(outcome, until), away::MOST_READ as i64 + 1);
        let mut happened: Vec<AwayLine> = estate.db.docs(sql, range)?;
        happened.extend(found.extract_if(.., |it| it.0 == outcome).map(|it| it.1));
        groups.extend(away::group(outcome, happened));
    }
    groups.iter_mut().flat_map(|it| &mut it.lines).for_each(|line| names.retitle(&mut line.subject));
    Ok(AwaySummary { since, until, groups, spent: spending::during(&estate.db, &projects, absence)? })
}

/// Those that may be questions or losses.
fn requests_during(db: &Db, Absence { since, until }: Absence) -> Result<Vec<Approval>> {
    // An id begins with the time at which it was made, a moment before its request, so older rows are not read.
    let millis = since.minus(Duration::from_secs(60)).unix_millis().max(0);
    let sql = "SELECT doc FROM approvals WHERE id >= ? AND doc ->> 'kind' IN ('loss', 'question', 'prompt')
               AND doc ->> 'asked_at' BETWEEN ? AND ?";
    db.docs(sql, (format!("{:08x}", millis >> 16), since.to_string(), until.to_string()))
}

/// Looks each session's headline up once. One that can't be read leaves the title that its line has.
struct Names<'a> {
    estate: &'a Estate,
    known: BTreeMap<SessionId, Option<Headline>>,
}

impl<'a> Names<'a> {
    fn new(estate: &'a Estate) -> Self {
        Self { estate, known: BTreeMap::new() }
    }

    fn headline(&mut self, id: &SessionId) -> Option<&Headline> {
        self.known.entry(id.clone()).or_insert_with(|| headlines::headline(self.estate, id).ok()).as_ref()
    }

    fn retitle(&mut self, subject: &mut AwaySubject) {
        let session = match subject.kind {
            AwayKind::Session => Some(subject.id.clone().into()),
            AwayKind::Request => approval::find(&self.estate.db, &subject.id.clone().into())
                .ok()
                .flatten()
                .and_then(|it| it.session),
            AwayKind::Task | AwayKind::Handoff | AwayKind::Project => None,
        };
        if let Some(headline) = session.and_then(|id| self.headline(&id)) {
            subject.title = headline.title.clone();
        }
    }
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
