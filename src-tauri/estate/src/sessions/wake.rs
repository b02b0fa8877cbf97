//! Starts a turn in an idle session whose queue holds something that it should act on.

use std::io::Write;
use std::time::{Duration, Instant};
use std::{cell::RefCell, collections::BTreeMap, os::unix::net::UnixStream};

use watchbill_core::Result;
use watchbill_core::base::id::{LaunchId, SessionId};
use watchbill_core::base::limits::REPLY_BYTES;
use watchbill_core::model::notice::{Carrier, Notice, Ring};
use watchbill_core::model::{completion::Exit, session::Session};
use watchbill_core::prompts::steering::BELL;
use watchbill_harness::{adapter, waking::Route};

use crate::sys::{process, run, tmux};
use crate::{Estate, Layout, db::store::Keep, sessions::registry};

const PATIENCE: Duration = Duration::from_secs(60);
const LOOK_FOR_A_WAY_AGAIN: Duration = Duration::from_secs(20);

thread_local! {
    static HAD_NO_WAY: RefCell<BTreeMap<SessionId, Instant>> = RefCell::default();
}

/// A failure is a sentence for the owner.
type Tried = std::result::Result<(), String>;

pub(crate) enum Way<'a> {
    Own(Route),
    /// Only the bell is ever typed, and never anyone's text.
    Keys(&'a LaunchId),
}

/// Without one, a sentence on why.
pub(crate) fn way<'a>(layout: &Layout, session: &'a Session) -> std::result::Result<Way<'a>, &'static str> {
    let own = (adapter(session.harness).waking.route)(&layout.user, session);
    own.map(Way::Own).or_else(|why| session.terminal.as_ref().map(Way::Keys).ok_or(why))
}

/// Harnesses put a long reply from a hook in a file, so such a notice waits to go as a prompt, if it can.
pub(crate) fn goes_as_prompt(layout: &Layout, session: &Session, notice: &Notice) -> bool {
    notice.reply().is_some()
        && notice.text.as_str().len() > REPLY_BYTES
        && session.tracking.ring.as_ref().is_none_or(|ring| ring.failure.is_none())
        && matches!(way(layout, session), Ok(Way::Own(_)))
}

/// Waking can take seconds, so each session gets a process of its own.
pub(crate) fn start_those_due(estate: &Estate) {
    for id in estate.db.to_wake.take() {
        if let Some(session) = registry::load(&estate.db, &id).ok().filter(|it| is_due(estate, it)) {
            start(estate, &session);
        }
    }
}

/// For a sweep. Looking for a way reads the harness's settings, so a session that had none is left for a while.
pub(crate) fn look_again(estate: &Estate, session: &Session) {
    HAD_NO_WAY.with_borrow_mut(|lately| {
        lately.retain(|_, at| at.elapsed() < LOOK_FOR_A_WAY_AGAIN);
        if !lately.contains_key(&session.id) && is_due(estate, session) && !start(estate, session) {
            lately.insert(session.id.clone(), Instant::now());
        }
    });
}

fn is_due(estate: &Estate, session: &Session) -> bool {
    session.is_due_to_wake(crate::now()) && !estate.layout.is_stage
}

/// False if there is no way.
fn start(estate: &Estate, session: &Session) -> bool {
    way(&estate.layout, session)
        .map(|_| process::detach(&estate.layout, &["wake", session.id.as_str()]))
        .is_ok()
}

/// The try is stored before it is made, so two callers can't both make it.
pub(crate) fn wake(estate: &Estate, id: &SessionId) -> Result<()> {
    let claimed = estate.db.write(Keep::Fact, |tx| {
        let mut session = registry::load(tx, id)?;
        if !session.is_due_to_wake(tx.now) {
            return Ok(None);
        }
        session.tracking.ring = Some(Ring { at: tx.now, failure: None });
        let notices = &session.tracking.notices;
        let first = notices.iter().position(Notice::calls_for_a_turn);
        let long = first.filter(|&at| goes_as_prompt(&estate.layout, &session, &notices[at])).map(|at| {
            session.tracking.notices[at].carrier = Some(Carrier::Harness);
            session.tracking.notices[at].clone()
        });
        registry::save(tx, &session).map(|()| Some((session, long)))
    })?;
    let Some((session, long)) = claimed else { return Ok(()) };
    let words = long.as_ref().map(|it| it.text.signed(&session.owner_mark()));
    let Err(why) = send(&estate.layout, &session, words.as_ref().map_or(BELL, |it| it.as_str())) else {
        return Ok(());
    };
    estate.db.write(Keep::Activity, |tx| {
        let mut session = registry::load(tx, id)?;
        let unsent = session.tracking.notices.iter_mut().filter(|it| Some(&**it) == long.as_ref());
        unsent.for_each(|it| it.carrier = None);
        session
            .tracking
            .ring
            .iter_mut()
            .for_each(|ring| *ring = Ring { at: tx.now, failure: Some(why.clone()) });
        registry::record(tx, &session, "")
    })
}

fn send(layout: &Layout, session: &Session, prompt: &str) -> Tried {
    let harness = adapter(session.harness);
    match way(layout, session)? {
        Way::Own(Route::Socket(path, line)) => {
            let write = |mut socket: UnixStream| {
                socket.set_write_timeout(Some(PATIENCE))?;
                socket.write_all(format!("{}\n", line(prompt)).as_bytes())
            };
            UnixStream::connect(path)
                .and_then(write)
                .map_err(|cause| format!("{}'s socket failed: {cause}.", harness.name))
        }
        Way::Own(Route::Program(mut arguments)) => {
            arguments.last_mut().into_iter().for_each(|last| last.push_str(prompt));
            // The words stay out of the script, and only the names of their variables are in it.
            let mut shell = run::shell_in(&session.checkout);
            shell.envs(arguments.iter().enumerate().map(|(at, word)| (format!("WORD{at}"), word)));
            let words: String = (0..arguments.len()).map(|at| format!(" \"$WORD{at}\"")).collect();
            let ran = run::within(shell, &format!("{}{words}", harness.program), PATIENCE);
            let said = ran.output.lines().last().unwrap_or("it gave no reason");
            (ran.exit == Exit::Status(0))
                .then_some(())
                .ok_or_else(|| format!("`{} {}` failed: {said}", harness.program, arguments[0]))
        }
        Way::Keys(id) if !(harness.waking.shows_empty_prompt)(&tmux::screen(layout, id)) => {
            Err("Its terminal shows a half-typed prompt or a dialog.".to_owned())
        }
        Way::Keys(id) => {
            let before = tmux::times_shown(layout, id, BELL);
            tmux::type_in(layout, id, BELL).map_err(|cause| format!("tmux failed: {}", cause.trim()))?;
            // A dialog that has just opened swallows the line, and Enter would answer it.
            let is_sent = tmux::echoes(layout, id, BELL, before) && tmux::press_enter(layout, id);
            is_sent.then_some(()).ok_or_else(|| "Its terminal did not take the keys.".to_owned())
        }
    }
}
