//! What the two ends of a rotation across hosts have in common.
//!
//! The source's estate alone decides who has the work. The successor can write only once that estate has archived the
//! source, so a cancel there needs no link, and can't leave two writers.

use std::path::PathBuf;

use watchbill_core::base::id::Digest;
use watchbill_core::model::handoff::{Crossing, Handoff};
use watchbill_core::{Code, Result};

use super::{HandoffSummary, arrival, departure};
use crate::{Estate, db::store::Db};

const WITH_TICKET: &str =
    "SELECT doc FROM handoffs WHERE doc ->> '$.crossing.ticket' = ? AND doc ->> '$.crossing.host' = ?";

/// Those that have yet to hear from their other end.
pub(crate) fn open_moves(estate: &Estate) -> Result<Vec<HandoffSummary>> {
    let sql = "SELECT doc FROM handoffs WHERE active IS NOT NULL AND doc ->> '$.crossing.ticket' IS NOT NULL \
               AND doc ->> 'problem' IS NULL";
    estate.db.docs(sql, ())
}

/// This end of the move that the owner approved with `host`, and with no other.
pub(crate) fn move_stands(estate: &Estate, ticket: &str, host: &str) -> Result<Option<HandoffSummary>> {
    estate.db.doc(WITH_TICKET, [ticket, host])
}

/// Takes in how the other end stands, which is that host's claim. `None` is that it knows of no such move.
pub(crate) fn hear_of_move(
    estate: &Estate,
    ticket: &str,
    host: &str,
    other: Option<&HandoffSummary>,
) -> Result<Option<HandoffSummary>> {
    match find(&estate.db, ticket, host)? {
        Some((handoff, crossing)) if handoff.is_moving() && crossing.is_arrival => {
            arrival::hear(estate, &crossing, other)?;
        }
        Some((handoff, crossing)) if handoff.is_moving() => departure::hear(estate, &crossing, other)?,
        _ => {}
    }
    move_stands(estate, ticket, host)
}

fn find(db: &Db, ticket: &str, host: &str) -> Result<Option<(Handoff, Crossing)>> {
    let handoff: Option<Handoff> = db.doc(WITH_TICKET, [ticket, host])?;
    Ok(handoff.and_then(|it| it.crossing.clone().map(|crossing| (it, crossing))))
}

pub(super) fn under_way(db: &Db, ticket: &str, host: &str, is_arrival: bool) -> Result<(Handoff, Crossing)> {
    let found = find(db, ticket, host)?;
    found.filter(|(handoff, it)| handoff.is_moving() && it.is_arrival == is_arrival).ok_or_else(|| {
        Code::Stale.because("This move is not under way.", "Look at where its handoff stands now.")
    })
}

/// Where its pack is kept on the way.
pub(super) fn file(estate: &Estate, ticket: &str) -> PathBuf {
    estate.layout.estate.join("moves").join(Digest::of(ticket).as_str())
}

pub(super) fn discard(estate: &Estate, crossing: &Crossing) {
    std::fs::remove_file(file(estate, &crossing.ticket)).ok();
}
