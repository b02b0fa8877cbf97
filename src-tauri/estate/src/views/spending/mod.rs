//! Spend by day, model, session and lane.

mod period;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use watchbill_core::Result;
use watchbill_core::base::Type;
use watchbill_core::base::id::{ProjectId, SessionId};
use watchbill_core::model::session::Session;
use watchbill_core::model::spend::{self, Tokens};

use crate::sessions::spend::{ADVICE_LANE, ADVISOR_LANE, Sum, slot_of};
use crate::sessions::{lane, registry};
use crate::{Estate, peers::advice, views::headlines};

pub(crate) use self::period::during;

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
pub struct SpendRow {
    /// A day as YYYY-MM-DD, a model's name, or a session's or lane's id.
    pub key: String,
    pub label: String,
    pub tokens: Tokens,
    pub total: i64,
    /// An estimate. `None` if any of it was spent on a model with no price.
    pub dollars: Option<f64>,
    /// The estimate for all of it that has a price.
    pub dollars_at_least: f64,
    /// The row of an imported session.
    pub is_history: bool,
}

#[derive(Debug, Serialize, Deserialize, Type)]
pub struct SpendReport {
    pub total: SpendRow,
    /// Oldest first. A day with nothing seen is left out.
    pub days: Vec<SpendRow>,
    /// These three are largest first. A session's row includes its lanes.
    pub models: Vec<SpendRow>,
    pub sessions: Vec<SpendRow>,
    pub lanes: Vec<SpendRow>,
    /// Sessions of the period whose transcript could not be read whole, or whose advice was not counted. They may have spent more than is shown.
    pub unknown: Vec<UnknownSpend>,
}

impl SpendRow {
    pub fn money(&self) -> String {
        spend::money(self.dollars, self.dollars_at_least)
    }
}

impl SpendReport {
    /// Tokens that were not counted make the total a floor, as those with no price do.
    pub fn money(&self) -> String {
        spend::money(self.total.dollars.filter(|_| self.unknown.is_empty()), self.total.dollars_at_least)
    }
}

#[derive(Debug, Serialize, Deserialize, Type)]
pub struct UnknownSpend {
    pub session: SessionId,
    pub title: String,
}

/// The last `days` days, today among them, in the user's time zone. Only the owner's has titles from conversations.
pub fn report(estate: &Estate, project: &ProjectId, days: u32, is_for_owner: bool) -> Result<SpendReport> {
    let zone = crate::zone();
    let start = crate::now().midnight(days.saturating_sub(1), &zone);
    let sums = crate::sessions::spend::sums(&estate.db, project, slot_of(start)..=i64::MAX)?;
    let (mut sessions, mut lanes) =
        (largest_first(&sums, |sum| &sum.session), largest_first(&sums, |sum| &sum.lane));
    let titles = |sessions: &[Session]| -> Result<Vec<String>> {
        Ok(match is_for_owner {
            true => headlines::of(estate, sessions)?.into_iter().map(|it| it.title).collect(),
            false => sessions.iter().map(|it| it.title.clone()).collect(),
        })
    };
    let spenders = sessions.iter().map(|row| registry::load(&estate.db, &row.key.clone().into()));
    let spenders = spenders.collect::<Result<Vec<_>>>()?;
    for (row, (title, session)) in sessions.iter_mut().zip(titles(&spenders)?.into_iter().zip(&spenders)) {
        (row.label, row.is_history) = (title, session.is_history);
    }
    for row in &mut lanes {
        row.label = match row.key.as_str() {
            ADVICE_LANE => "Advice from a model".to_owned(),
            ADVISOR_LANE => "Claude Code's advisor".to_owned(),
            id => lane::load(&estate.db, &id.to_owned().into())?.label(),
        };
    }
    let mut unknown = Vec::new();
    for session in registry::seen_since(&estate.db, project, start)? {
        if session.vitals.tokens.known().is_none() || lane::has_unknown_spend(&estate.db, &session)? {
            unknown.push(UnknownSpend { session: session.id.clone(), title: titles(&[session])?.concat() });
        }
    }
    for asker in advice::uncounted(&estate.db, project, start)? {
        let title = match &asker {
            Some(id) => titles(&[registry::load(&estate.db, id)?])?.concat(),
            None => "Your own questions to a model".to_owned(),
        };
        let session = asker.unwrap_or_else(|| String::new().into());
        if unknown.iter().all(|known| known.session != session) {
            unknown.push(UnknownSpend { session, title });
        }
    }
    Ok(SpendReport {
        total: grouped(&sums, |_| "total".to_owned())
            .pop()
            .unwrap_or_else(|| SpendRow { dollars: None, ..row("total") }),
        days: grouped(&sums, |sum| sum.at.day(&zone)),
        models: largest_first(&sums, |sum| &sum.model),
        sessions,
        lanes,
        unknown,
    })
}

fn row(key: &str) -> SpendRow {
    SpendRow {
        key: key.to_owned(),
        label: key.to_owned(),
        tokens: Tokens::default(),
        total: 0,
        dollars: Some(0.0),
        dollars_at_least: 0.0,
        is_history: false,
    }
}

fn grouped(sums: &[Sum], key_of: impl Fn(&Sum) -> String) -> Vec<SpendRow> {
    let mut rows = BTreeMap::new();
    for (key, sum) in sums.iter().map(|sum| (key_of(sum), sum)).filter(|(key, _)| !key.is_empty()) {
        let row = rows.entry(key).or_insert_with_key(|key| row(key));
        row.tokens = row.tokens.with(sum.tokens, i64::saturating_add);
        row.total = row.tokens.total();
        row.dollars = row.dollars.zip(sum.cost.whole()).map(|(so_far, more)| so_far + more);
        row.dollars_at_least += sum.cost.at_least;
    }
    rows.into_values().collect()
}

fn largest_first(sums: &[Sum], key_of: fn(&Sum) -> &str) -> Vec<SpendRow> {
    let mut rows = grouped(sums, |sum| key_of(sum).to_owned());
    rows.sort_by_key(|row| std::cmp::Reverse(row.total));
    rows
}
