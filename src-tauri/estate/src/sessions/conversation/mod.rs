//! Reads a session's conversation from its harness's own record. Watchbill keeps no copy.

use watchbill_core::Result;
use watchbill_core::base::id::{ProjectId, SessionId};
use watchbill_core::model::conversation::{
    ConversationHit, ConversationHits, ConversationPage, MISSING_LANE, PageAt,
};
use watchbill_core::model::session::Session;
use watchbill_harness::conversation::{self, Lanes, Phrase, Record};
use watchbill_harness::stored::stamp;

use crate::Estate;
use crate::sessions::registry;

/// `None` if no hook has named one.
pub(crate) fn record(session: &Session) -> Option<Record> {
    let (path, meter) = (session.tracking.transcript.clone()?, &session.tracking.meter);
    // Nothing follows a closed session's transcript, so it can have shrunk unnoticed.
    let shrunk_to = path.metadata().ok().map(|it| it.len()).filter(|length| *length < meter.offset);
    Some(Record {
        harness: session.harness,
        thread: session.thread_id.clone(),
        checkout: session.checkout.clone(),
        broken_at: shrunk_to.or(meter.rewritten_at),
        path,
    })
}

pub(crate) fn page(
    estate: &Estate,
    id: &SessionId,
    lane: Option<&str>,
    at: &PageAt,
) -> Result<ConversationPage> {
    let session = registry::load(&estate.db, id)?;
    if let Err(unknown) = watchbill_harness::known(session.harness) {
        return Ok(conversation::notice(&unknown.to_string()));
    }
    let Some(own) = record(&session) else {
        return Ok(conversation::notice("This session has named no transcript."));
    };
    // A harness names the file as it starts, and may make it only at the first prompt.
    let is_new = session.is_live() && own.broken_at.is_none() && session.tracking.meter.offset == 0;
    Ok(match lane.map(|lane| conversation::lane(&own, lane)) {
        None if is_new
            && !session.tracking.has_replied
            && !own.path.exists()
            && stamp(&own.path).is_none() =>
        {
            ConversationPage::default()
        }
        None => conversation::page(&own, at),
        Some(Some(lane)) => conversation::page(&lane, at),
        Some(None) => conversation::notice(MISSING_LANE),
    })
}

pub(crate) fn search(estate: &Estate, phrase: &str, project: Option<&ProjectId>) -> Result<ConversationHits> {
    let phrase = Phrase::new(phrase)?;
    let mut sessions =
        project.map_or_else(|| registry::all(&estate.db), |it| registry::sessions(estate, it))?;
    sessions.sort_by_key(|it| std::cmp::Reverse(it.last_seen_at));
    let (mut lanes, mut places) = (Lanes::default(), Vec::new());
    for (session, own) in sessions.iter().filter_map(|it| Some((it, record(it)?))) {
        let of_lanes = lanes.of(&own);
        places.push((session, None, own));
        places.extend(of_lanes.into_iter().map(|(lane, record)| (session, Some(lane), record)));
    }
    let records: Vec<&Record> = places.iter().map(|(.., record)| record).collect();
    let (found, is_cut) = conversation::search(&records, &phrase);
    let hits = found.into_iter().map(|found| {
        let (session, lane, _) = &places[found.record];
        ConversationHit {
            session: session.id.clone(),
            project: session.project.clone(),
            lane: lane.clone(),
            cursor: found.cursor,
            at: found.at,
            snippet: found.snippet,
        }
    });
    Ok(ConversationHits { hits: hits.collect(), is_cut })
}
