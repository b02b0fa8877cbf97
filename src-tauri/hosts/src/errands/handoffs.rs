//! Moves a handoff's work between two estates.
//!
//! Only the owner's button begins a move: it leaves one ticket in both estates, each with the other's name. The errand
//! tells each end how the other stands, and an end that holds no such ticket does nothing. So what a host offers of its
//! own accord gets it no file, no launch and no word in the owner's voice.

use std::collections::btree_map::{BTreeMap, Entry};
use std::{sync::Mutex, thread};

use serde_json::{Value, json};
use watchbill_core::base::id::{Digest, HandoffId, ProjectId};
use watchbill_core::base::{limits, origin, text};
use watchbill_core::model::handoff::{
    Crossing, Handoff, HandoffState, Heir, MOST_MOVED, MoveTarget, PIECE, Snapshot, Steps,
};
use watchbill_core::model::host::OWNERS_MACHINE;
use watchbill_core::model::{event::Topic, harness::Harness, project::Project};
use watchbill_core::{Code, Result};
use watchbill_estate::{new_id, work::handoff::HandoffSummary};

use super::{AFTER_FAILURE, Errand, Side};
use crate::{locked, protocol};

pub(super) const ERRAND: Errand = Errand { topics: &[Topic::Handoffs], run };

/// Of one estate, at a time.
const MOST_MOVES: usize = 20;

/// The moves that have a thread or a button at work on them, each with what is to be run once that is done.
static BUSY: Mutex<BTreeMap<[String; 3], Option<Move>>> = Mutex::new(BTreeMap::new());

#[derive(Clone)]
struct Move {
    ticket: String,
    source: Side,
    target: Side,
}

/// Each move has a thread of its own, so that a slow host or a long set-up holds up no other.
fn run(own: &Side, others: &[Side]) -> Result<()> {
    if others.is_empty() {
        return Ok(());
    }
    for crossing in open_moves(own).into_iter().filter_map(|it| it.crossing).take(MOST_MOVES) {
        let Some(other) = others.iter().find(|it| it.name() == crossing.host) else { continue };
        let (source, target) = if crossing.is_arrival { (other, own) } else { (own, other) };
        let each = Move { ticket: crossing.ticket, source: source.clone(), target: target.clone() };
        if each.take_turn() {
            thread::spawn(move || each.work());
        }
    }
    Ok(())
}

fn open_moves(side: &Side) -> Vec<HandoffSummary> {
    side.last("open_moves").unwrap_or_default()
}

impl Move {
    fn key(&self) -> [String; 3] {
        [self.source.name(), self.target.name(), &self.ticket].map(String::from)
    }

    /// Whether the caller is now the one to `work`. If not, whoever is will run it once more.
    fn take_turn(&self) -> bool {
        let mut busy = locked(&BUSY);
        let key = self.key();
        let is_free = !busy.contains_key(&key);
        // Else a host could have a thread for each ticket that it makes up.
        if is_free && busy.keys().filter(|it| it[..2] == key[..2]).count() >= MOST_MOVES {
            return false;
        }
        busy.insert(key, Some(self.clone()));
        is_free
    }

    fn work(&self) {
        loop {
            let next = match locked(&BUSY).entry(self.key()) {
                Entry::Occupied(mut turn) if turn.get().is_some() => turn.insert(None),
                Entry::Occupied(turn) => turn.remove(),
                Entry::Vacant(_) => None,
            };
            let Some(next) = next else { return };
            // A link that comes back wakes the errand by itself.
            if next.is_linked() && next.advance().is_err() && next.is_linked() {
                thread::sleep(AFTER_FAILURE / 5);
                locked(&BUSY).entry(self.key()).or_default().get_or_insert(next);
            }
        }
    }

    fn is_linked(&self) -> bool {
        self.source.is_reachable() && self.target.is_reachable()
    }

    /// A request to the estate at the other end from `far`.
    fn naming(&self, far: &Side, mut request: Value) -> Value {
        (request["ticket"], request["host"]) = (json!(self.ticket), json!(far.name()));
        request
    }

    fn tell_source(&self, other: Option<&HandoffSummary>) -> Result<Option<HandoffSummary>> {
        self.source.ask("hear_of_move", self.naming(&self.target, json!({ "other": bounded(other)? })))
    }

    fn tell_target(&self, other: Option<&HandoffSummary>) -> Result<Option<HandoffSummary>> {
        self.target.ask("hear_of_move", self.naming(&self.source, json!({ "other": bounded(other)? })))
    }

    /// Whatever this changes at either end wakes the errand for the next step.
    fn advance(&self) -> Result<()> {
        let arrival: Option<HandoffSummary> =
            self.target.ask("move_stands", self.naming(&self.source, json!({})))?;
        let departure = self.tell_source(arrival.as_ref())?;
        let Some(mut arrival) = arrival.filter(|it| !it.state.is_over()) else { return Ok(()) };
        let awaits_work = arrival.crossing.as_ref().is_some_and(|it| it.folder.is_none());
        let heard = self.tell_target(departure.as_ref());
        let outcome =
            heard.and_then(|it| match it.filter(|it| !it.state.is_over()).and_then(|it| it.crossing) {
                Some(Crossing { pack: Some(_), folder: None, .. }) => self.carry(),
                _ => Ok(()),
            });
        match outcome {
            // The source is told, since the target may be unable to write anything down.
            Err(error) if awaits_work && error.code != Code::Unreachable => {
                arrival.problem = Some(text::clip(&format!("The work did not arrive. {error}"), 4000));
                self.tell_source(Some(&arrival)).map(drop)
            }
            outcome => outcome,
        }
    }

    /// It goes on from as much as the target has.
    fn carry(&self) -> Result<()> {
        let write = |offset: u32, piece: &str| -> Result<Option<u32>> {
            let request = json!({ "offset": offset, "piece": piece });
            self.target.ask("write_move", self.naming(&self.source, request))
        };
        let mut held = write(0, "")?;
        for _ in 0..=MOST_MOVED / PIECE {
            let Some(offset) = held else { return Ok(()) };
            let piece: String =
                self.source.ask("read_move", self.naming(&self.target, json!({ "offset": offset })))?;
            limits::within("A piece of the work", piece.len(), 2 * PIECE as usize)?;
            held = write(offset, &piece)?;
            if held.is_some_and(|it| it <= offset) {
                break;
            }
        }
        Err(Code::Invalid.because("Its pieces did not add up.", "Check the Watchbill on both hosts."))
    }
}

fn bounded(end: Option<&HandoffSummary>) -> Result<Value> {
    let end = json!(end);
    limits::within("A host's account of a move", end.to_string().len(), limits::OUTPUT).map(|()| end)
}

/// The estate that an id of the window's is from, and the id as it is there.
fn side_of<'a>(sides: &'a [Side], id: &'a str) -> Result<(&'a Side, &'a str)> {
    let (own, host) = origin::split(id);
    let name = host.unwrap_or(OWNERS_MACHINE);
    let side = sides.iter().find(|it| it.name() == name).ok_or_else(|| {
        Code::NotFound.because(format!("There is no host called {name}."), "Add it in Settings, under Hosts.")
    })?;
    Ok((side, own))
}

/// With their ids as that estate has them.
fn projects(side: &Side) -> Vec<Project> {
    let projects = side.projects().unwrap_or_default();
    let own = |it: Project| Project { id: origin::split(it.id.as_str()).0.to_owned().into(), ..it };
    projects.into_iter().map(own).collect()
}

/// Every estate but the project's own. It waits for none.
pub fn destinations(sides: &[Side], project: &ProjectId) -> Result<Vec<MoveTarget>> {
    let (home, id) = side_of(sides, project.as_str())?;
    let own = projects(home).into_iter().find(|it| it.id.as_str() == id);
    let destination = |side: &Side| {
        let host = matches!(side, Side::Far(_)).then(|| side.name().to_owned());
        let same = projects(side).into_iter().find(|it| own.as_ref().is_some_and(|own| own.is_same(it)));
        let obstacle = match &same {
            _ if own.as_ref().is_some_and(|it| !it.is_git) => Some("Only a git repository's work can move"),
            _ if !side.is_reachable() => Some("Not reachable"),
            None => Some("This project is not connected there"),
            Some(_) => None,
        };
        let named = |it: Project| {
            host.as_ref().map_or(it.id.clone(), |host| origin::join(it.id.as_str(), host).into())
        };
        MoveTarget { project: same.map(named), obstacle: obstacle.map(String::from), host }
    };
    Ok(sides.iter().filter(|it| it.name() != home.name()).map(destination).collect())
}

/// The owner's button. `shown` is the text that was on their screen, and `to` is a project of [`destinations`].
pub fn approve(
    sides: &[Side],
    id: &HandoffId,
    shown: &str,
    to: &ProjectId,
    harness: Harness,
    model: Option<String>,
) -> Result<()> {
    let ((source, id), (target, project)) = (side_of(sides, id.as_str())?, side_of(sides, to.as_str())?);
    let seen: Handoff = source.ask("handoff", json!({ "id": id }))?;
    let places = destinations(sides, &origin::join(seen.project.as_str(), source.name()).into())?;
    if !places.iter().any(|it| it.project.as_ref() == Some(to)) {
        return Err(Code::Refused.because(
            "That is not the same project on another host.",
            "Nothing was changed. Connect a clone of this repository there.",
        ));
    }
    let (ticket, heir) = (new_id::<String>(), Heir::Launch { harness, model });
    let end = |far: &Side, is_arrival| Crossing {
        ticket: ticket.clone(),
        host: far.name().to_owned(),
        is_arrival,
        sent_as: id.to_owned(),
        ..Crossing::default()
    };
    let (source_title, snapshot) = as_shown(seen, shown)?;
    let arrival = Handoff {
        id: ticket.clone().into(),
        project: project.to_owned().into(),
        // Of no session there, whatever the source's host says its own is.
        source: ticket.clone().into(),
        source_title,
        checkout: Default::default(),
        state: HandoffState::Approved,
        snapshot,
        pinned: None,
        heir: Some(heir.clone()),
        launch: None,
        successor: None,
        drift: Vec::new(),
        problem: None,
        steps: Steps::default(),
        crossing: Some(end(source, true)),
    };
    let each = Move { ticket: ticket.clone(), source: source.clone(), target: target.clone() };
    // Until both ends have the ticket, the errand would take it for one that was given up.
    locked(&BUSY).insert(each.key(), Some(each.clone()));
    let outcome =
        target.ask("expect_handoff", json!({ "handoff": arrival })).and_then(|shared: Vec<String>| {
            let shared = shared.into_iter().filter(|it| it.len() <= 64).take(10_000).collect();
            let to = Crossing { shared, ..end(target, false) };
            let request = json!({ "id": id, "previewed": arrival.snapshot.digest, "heir": heir, "to": to });
            press(source, "send_handoff", request).inspect_err(|error| {
                // One whose answer was lost may have been done, which the errand finds out.
                if error.code != Code::Unanswered {
                    each.tell_target(None).ok();
                }
            })
        });
    thread::spawn(move || each.work());
    outcome
}

/// As any button is: if the link drops first, the window later says whether it took effect.
fn press(side: &Side, operation: &str, request: Value) -> Result<()> {
    match side {
        Side::Here(..) => side.ask::<Value>(operation, request).map(drop),
        Side::Far(link) => link.call(protocol::operation(operation)?, request).map(drop),
    }
}

/// The successor is sent a handoff's sections, so those must come to the very text that was shown.
fn as_shown(seen: Handoff, shown: &str) -> Result<(String, Snapshot)> {
    let Handoff { source_title, snapshot, .. } = seen.as_sent();
    let snapshot = Snapshot::of(&source_title, snapshot.sections);
    if snapshot.digest != Digest::of(shown) {
        return Err(Code::Stale.because(
            "The handoff is not the text that you were shown.",
            "Nothing was sealed or sent. Read it again.",
        ));
    }
    snapshot.must_fit()?;
    limits::within("The handoff", json!(snapshot).to_string().len(), limits::OUTPUT)?;
    Ok((text::clip(&text::one_line(&source_title), 2 * limits::LABEL), snapshot))
}

/// The owner's button. The source decides, and the window tells the target itself, since the source might not.
pub fn cancel(sides: &[Side], id: &HandoffId) -> Result<()> {
    let (source, id) = side_of(sides, id.as_str())?;
    press(source, "cancel_handoff", json!({ "id": id }))?;
    let is_its = |it: &Crossing| it.is_arrival && it.host == source.name() && it.sent_as == id;
    for target in sides {
        for crossing in
            open_moves(target).into_iter().filter_map(|it| it.crossing).filter(is_its).take(MOST_MOVES)
        {
            let each = Move { ticket: crossing.ticket, source: source.clone(), target: target.clone() };
            thread::spawn(move || each.tell_target(None));
        }
    }
    Ok(())
}
