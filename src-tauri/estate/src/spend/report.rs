//! Spend by day, model, session and lane.

use std::collections::BTreeMap;

use serde::Serialize;
use specta::Type;
use watchbill_core::{
    Result,
    id::{ProjectId, SessionId},
    spend::{self, Tokens},
    time::Timestamp,
};

use super::{ADVICE_LANE, SLOT_MILLIS, slot_of};
use crate::{Estate, advice, lane, policy, registry};

#[derive(Debug, Clone, Serialize, Type)]
pub struct SpendRow {
    /// A day as YYYY-MM-DD, a model's name, or a session's or lane's id.
    pub key: String,
    pub label: String,
    pub tokens: Tokens,
    pub total: i64,
    /// An estimate. `None` if any of it was spent on a model with no price.
    pub dollars: Option<f64>,
    /// The row of an imported session.
    pub is_history: bool,
}

#[derive(Debug, Serialize, Type)]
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

#[derive(Debug, Serialize, Type)]
pub struct UnknownSpend {
    pub session: SessionId,
    pub title: String,
}

/// One row of the `spend` table.
struct Sum {
    day: String,
    session: String,
    lane: String,
    model: String,
    tokens: Tokens,
    dollars: Option<f64>,
}

impl Estate {
    /// The last `days` days, today among them, in the user's time zone.
    pub fn spend(&self, project: &ProjectId, days: u32) -> Result<SpendReport> {
        let (zone, prices) = (crate::zone(), policy::trusted(&self.db, project)?.prices);
        let start = crate::now().midnight(days.saturating_sub(1), &zone);
        let sql = "SELECT slot, session, lane, model, input, cache_write, cache_read, output FROM spend
                   WHERE project = ? AND slot >= ?";
        let sums = self.db.all(sql, (project.as_str(), slot_of(start)), |row| {
            let at = Timestamp::from_unix_millis(row.get::<_, i64>(0)? * SLOT_MILLIS).unwrap_or_default();
            let tokens = Tokens {
                input: row.get(4)?,
                cache_write: row.get(5)?,
                cache_read: row.get(6)?,
                output: row.get(7)?,
            };
            let model: String = row.get(3)?;
            let dollars = spend::dollars(&model, tokens, &prices);
            Ok(Sum { day: at.day(&zone), session: row.get(1)?, lane: row.get(2)?, model, tokens, dollars })
        })?;

        let (mut sessions, mut lanes) =
            (largest_first(&sums, |sum| &sum.session), largest_first(&sums, |sum| &sum.lane));
        for row in &mut sessions {
            let session = registry::load(&self.db, &row.key.clone().into())?;
            (row.label, row.is_history) = (session.title, session.is_history);
        }
        for row in &mut lanes {
            row.label = match row.key.as_str() {
                ADVICE_LANE => "Advice from a model".to_owned(),
                id => lane::load(&self.db, &id.to_owned().into())?.label(),
            };
        }
        let mut unknown = Vec::new();
        for session in registry::seen_since(&self.db, project, start)? {
            if session.vitals.tokens.known().is_none() || lane::has_unknown_spend(&self.db, &session)? {
                unknown.push(UnknownSpend { session: session.id, title: session.title });
            }
        }
        for asker in advice::uncounted(&self.db, project, start)? {
            let title = match &asker {
                Some(id) => registry::load(&self.db, id)?.title,
                None => "Your own questions to a model".to_owned(),
            };
            let session = asker.unwrap_or_else(|| String::new().into());
            if unknown.iter().all(|known| known.session != session) {
                unknown.push(UnknownSpend { session, title });
            }
        }
        Ok(SpendReport {
            total: grouped(&sums, |_| "total")
                .pop()
                .unwrap_or_else(|| SpendRow { dollars: None, ..row("total") }),
            days: grouped(&sums, |sum| &sum.day),
            models: largest_first(&sums, |sum| &sum.model),
            sessions,
            lanes,
            unknown,
        })
    }
}

fn row(key: &str) -> SpendRow {
    SpendRow {
        key: key.to_owned(),
        label: key.to_owned(),
        tokens: Tokens::default(),
        total: 0,
        dollars: Some(0.0),
        is_history: false,
    }
}

fn grouped(sums: &[Sum], key_of: fn(&Sum) -> &str) -> Vec<SpendRow> {
    let mut rows = BTreeMap::new();
    for sum in sums.iter().filter(|sum| !key_of(sum).is_empty()) {
        let row = rows.entry(key_of(sum)).or_insert_with_key(|key| row(key));
        row.tokens = row.tokens.with(sum.tokens, i64::saturating_add);
        row.total = row.tokens.total();
        row.dollars = row.dollars.zip(sum.dollars).map(|(so_far, more)| so_far + more);
    }
    rows.into_values().collect()
}

fn largest_first(sums: &[Sum], key_of: fn(&Sum) -> &str) -> Vec<SpendRow> {
    let mut rows = grouped(sums, key_of);
    rows.sort_by_key(|row| std::cmp::Reverse(row.total));
    rows
}
