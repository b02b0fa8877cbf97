//! Keeps a link up: logs in, sees to the program there, and tries again when the connection is lost.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{sync::Arc, thread};

use watchbill_core::model::host::HostState;
use watchbill_core::{Code, Error, Result};

use super::{Link, Order, listen};
use crate::reach::askpass::{Asking, Listener};
use crate::reach::program::{self, Found};
use crate::reach::{Route, Shell};
use crate::{locked, protocol};

const FIRST_WAIT: Duration = Duration::from_millis(250);
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// For each step of connecting, besides the time that the owner takes to answer.
const PATIENCE: Duration = Duration::from_secs(30);
const TICK: Duration = Duration::from_secs(1);

pub(super) fn run(link: &Arc<Link>, orders: &Receiver<Order>) {
    let mut wait = FIRST_WAIT;
    while !locked(&link.state).is_closed {
        link.change(|state| {
            (state.stands, state.given_up, state.last_asked) = (HostState::Connecting, None, None)
        });
        let began = Instant::now();
        let outcome = connect(link, orders);
        link.hang_up();
        let Err(problem) = outcome else { continue };
        if began.elapsed() > LONGEST_WAIT * 2 {
            wait = FIRST_WAIT;
        }
        orders.try_iter().for_each(drop);
        let tries_again = link.change(|state| {
            let problem = state.problem.insert(state.given_up.take().unwrap_or(problem));
            let tries_again = matches!(problem.code, Code::Unreachable | Code::Full | Code::Locked);
            state.stands = if tries_again { HostState::Waiting } else { HostState::Stopped };
            state.asked = None;
            tries_again || state.is_closed
        });
        let order = if tries_again { orders.recv_timeout(wait).ok() } else { orders.recv().ok() };
        wait = if order.is_some() { FIRST_WAIT } else { LONGEST_WAIT.min(wait * 2) };
    }
}

/// Lasts as long as the connection. With no error, it is to be tried afresh.
fn connect(link: &Arc<Link>, orders: &Receiver<Order>) -> Result<()> {
    let route = Arc::new(Route::to(&link.host)?);
    locked(&link.state).route = Some(route.clone());
    let asking = link.clone();
    let listener = Listener::at(route.socket("askpass"), &link.program, move |event| {
        asking.change(|state| match event {
            Asking::Began(mut asked) => {
                asked.prompt.is_repeat =
                    state.last_asked.replace(asked.prompt.text.clone()).as_ref() == Some(&asked.prompt.text);
                state.asked = Some(asked);
            }
            Asking::Ended(id) => drop(state.asked.take_if(|it| it.prompt.id == id)),
        });
    })?;
    let mut login = held(link, route.log_in(&listener.environment)?)?;
    let found = in_time(link, || program::probe(&route, &mut login))?;
    drop(listener);
    let account = in_time(link, || login.ask(r#"uname -n; echo "$HOME""#))?;
    locked(&link.state).account = account;
    let path = match found {
        Found::Matching(path) => path,
        Found::Other(found) => {
            if !has_consent(link, found, orders) {
                return Ok(());
            }
            link.change(|state| state.stands = HostState::Installing);
            // Whatever went wrong, it is for the owner to ask again.
            let stop = |error: Error| Error { code: Code::Refused, ..error };
            program::install(&route, &mut login, held(link, route.shell()?)?, &link.program).map_err(stop)?
        }
    };
    let mut server = held(link, route.shell()?)?;
    let hello = in_time(link, || {
        server.begin(&program::script(&path, &["serve", "--json"])?)?;
        listen::hello(link, &mut server)
    })?;
    server.forget_errors();
    Err(listen::run(link, server, hello))
}

/// Waits for the owner.
fn has_consent(link: &Arc<Link>, found: Option<String>, orders: &Receiver<Order>) -> bool {
    orders.try_iter().for_each(drop);
    let stands = HostState::NeedsProgram { found, wanted: protocol::build_id() };
    let is_closed = link.change(|state| {
        (state.stands, state.problem) = (stands, None);
        state.is_closed
    });
    !is_closed && orders.recv() == Ok(Order::Install)
}

/// Lets other threads end it.
fn held(link: &Link, shell: Shell) -> Result<Shell> {
    let mut state = locked(&link.state);
    state.shells.push(shell.ender());
    if state.is_closed {
        Err(Code::Refused.because("The host was removed.", "Add it again."))
    } else {
        Ok(shell)
    }
}

fn in_time<T>(link: &Link, step: impl FnOnce() -> Result<T>) -> Result<T> {
    let (stepping, is_done) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            let mut waited = Duration::ZERO;
            while is_done.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                waited = if locked(&link.state).asked.is_some() { Duration::ZERO } else { waited + TICK };
                if waited >= PATIENCE {
                    return link.give_up(Code::Unreachable.because(
                        format!("{} did not answer within {} seconds.", link.host.name, PATIENCE.as_secs()),
                        "Check that it is up, and that nothing in its shell's start-up files waits for input.",
                    ));
                }
            }
        });
        let outcome = step();
        drop(stepping);
        outcome
    })
}
