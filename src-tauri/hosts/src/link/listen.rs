//! One connection to `watchbill serve`. All that comes over it is bounded, and read as its type before it is used.

use std::io;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{collections::HashMap, sync::Arc, thread};

use watchbill_core::base::origin;
use watchbill_core::model::{event::Topic, host::HostState};
use watchbill_core::{Code, Error, Result};
use watchbill_estate::now;

use super::{Connection, Link, News};
use crate::protocol::{self, Changed, FromHost, HEARTBEAT, Hello, SILENCE, ToHost};
use crate::reach::Shell;
use crate::{locked, watch::BETWEEN_BATCHES};

/// The newest of a batch.
const MOST_ALERTS: usize = 10;
const TICK: Duration = Duration::from_secs(1);

pub(super) fn hello(link: &Arc<Link>, server: &mut Shell) -> Result<Hello> {
    match next(link, &mut server.output)? {
        Some(FromHost::Hello(hello)) if hello.version == protocol::build_id() => Ok(hello),
        Some(FromHost::Error(error)) if error.code == Code::Refused => Err(taken(link)),
        Some(FromHost::Error(error)) => Err(error),
        Some(_) => Err(Code::Unreachable.because(
            format!("Watchbill on {} was changed to another version.", link.host.name),
            "Connect again, and install this one.",
        )),
        None => Err(server.dropped()),
    }
}

/// Of two names for one account, the one that finds it taken stops and shows nothing, so that nothing is shown twice.
fn taken(link: &Arc<Link>) -> Error {
    let name = &link.host.name;
    let Some(twin) = link.twin() else {
        return Code::Locked.because(
            format!("Another window has {name}: one on the host itself, or one that watches it."),
            "Close that one. If a link has just dropped, this passes by itself.",
        );
    };
    let mut state = locked(&link.state);
    (state.responses, state.hello) = Default::default();
    drop(state);
    (link.tell)(link, News { topics: Topic::ALL.to_vec(), alerts: Vec::new() });
    Code::Invalid.because(
        format!(
            "{name} is the same account on the same machine as {}, which this window has.",
            twin.host.name
        ),
        "Remove one of the two.",
    )
}

/// Gives the reason that it ended.
pub(super) fn run(link: &Arc<Link>, mut server: Shell, hello: Hello) -> Error {
    let (out, outgoing) = mpsc::channel();
    if let Some(mut input) = server.input.take() {
        thread::spawn(move || outgoing.iter().try_for_each(|message| protocol::write(&mut input, &message)));
    }
    let mut state = locked(&link.state);
    out.send(ToHost::Follow { cursor: state.cursor }).ok();
    for cut in state.cut_off.iter().filter(|it| it.outcome.is_none()) {
        out.send(ToHost::Recall { id: cut.id.clone() }).ok();
    }
    state.connection = Some(Connection { out: out.clone(), waiting: HashMap::new() });
    state.connections += 1;
    (state.hello, state.heard_at) = (Some(hello), now());
    drop(state);

    let (listening, has_ended) = mpsc::channel::<()>();
    let beating = link.clone();
    thread::spawn(move || beat(&beating, &out, &has_ended));
    let note = || locked(&link.state).heard_at = now();
    let outcome = hear_all(link, &mut protocol::noting(&mut server.output, note));
    drop(listening);
    link.change(|state| {
        if state.stands == HostState::Connected {
            state.stands = HostState::Connecting;
        }
        let waiting = state.connection.take().into_iter().flat_map(|it| it.waiting.into_values());
        state.cut_off.extend(waiting.filter_map(|it| it.pressed));
    });
    outcome.err().unwrap_or_else(|| server.dropped())
}

/// Silence is measured by the wall clock, which goes on while this machine sleeps.
fn beat(link: &Link, out: &mpsc::Sender<ToHost>, has_ended: &mpsc::Receiver<()>) {
    let mut beaten = Instant::now();
    while has_ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
        if now().since(locked(&link.state).heard_at) > SILENCE {
            return link.give_up(Code::Unreachable.because(
                format!("{} has said nothing for {} seconds.", link.host.name, SILENCE.as_secs()),
                "Check your network, and that it is up.",
            ));
        }
        if beaten.elapsed() + TICK >= HEARTBEAT {
            beaten = Instant::now();
            out.send(ToHost::Beat {}).ok();
        }
    }
}

fn next(link: &Link, from: &mut impl io::BufRead) -> Result<Option<FromHost>> {
    let too_long =
        |error: Error| Error { message: format!("From {}: {}", link.host.name, error.message), ..error };
    let Some(line) = protocol::read_line(from).map_err(too_long)? else { return Ok(None) };
    origin::arriving(&link.host.name, || serde_json::from_str(&line))
        .map(Some)
        .map_err(|it| link.garbled(&it))
}

fn hear_all(link: &Arc<Link>, from: &mut impl io::BufRead) -> Result<()> {
    let mut changed_at: Option<Instant> = None;
    while let Some(message) = next(link, from)? {
        match message {
            FromHost::Answer { id, response } => answer(link, &id, Ok(response.get().to_owned())),
            FromHost::Refusal { id, error } => answer(link, &id, Err(error)),
            FromHost::Receipt { id, receipt } => link.change(|state| {
                state
                    .cut_off
                    .iter_mut()
                    .filter(|it| it.id == id)
                    .for_each(|it| it.outcome = Some(receipt.clone()));
            }),
            FromHost::Changed(changed) => {
                // However fast a host sends them, the window draws no more often than this.
                let early = changed_at.and_then(|at| (BETWEEN_BATCHES / 4).checked_sub(at.elapsed()));
                thread::sleep(early.unwrap_or_default());
                take_in(link, changed)?;
                changed_at = Some(Instant::now());
            }
            FromHost::Error(error) => return Err(error),
            FromHost::Hello(_) | FromHost::Beat {} => {}
        }
    }
    Ok(())
}

fn answer(link: &Link, id: &str, outcome: Result<String>) {
    if let Some(waiting) = locked(&link.state).connection.as_mut().and_then(|it| it.waiting.remove(id)) {
        waiting.answer.send(outcome).ok();
    }
}

/// The first makes it connected, so what is shown as current is never from before the link was lost.
fn take_in(link: &Arc<Link>, Changed { cursor, mut topics, mut alerts, responses }: Changed) -> Result<()> {
    let mut read = Vec::new();
    for (name, response) in &responses {
        let Some(operation) = protocol::operation(name).ok().filter(|it| it.spans().is_some()) else {
            continue;
        };
        let response = origin::arriving(&link.host.name, || (operation.reread_response)(response.get()));
        read.push((operation.name, response.map_err(|it| link.garbled(&it))?.into()));
    }
    let mut state = locked(&link.state);
    state.responses.extend(read);
    state.cursor = Some(cursor);
    if matches!(state.stands, HostState::Connecting | HostState::Installing) {
        (state.stands, state.problem) = (HostState::Connected, None);
        topics = Topic::ALL.to_vec();
    }
    drop(state);
    topics.sort();
    topics.dedup();
    let alerts = alerts.split_off(alerts.len().saturating_sub(MOST_ALERTS));
    (link.tell)(link, News { topics, alerts });
    Ok(())
}
