//! `watchbill serve`: the table of operations on stdio. For as long as it is spoken to, it is this estate's window.

mod changes;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Sender};
use std::{env, io, sync::Arc, thread, thread::JoinHandle};

use serde_json::{Value, value::RawValue};
use watchbill_core::{Code, Error, Result};
use watchbill_estate::sys::{receipts, window::Window};
use watchbill_estate::{Layout, api::Client};

use crate::protocol::{self, FromHost, HEARTBEAT, Hello, LONGEST_LINE, SILENCE, ToHost};

/// What each thread of the server needs.
struct Server {
    layout: Layout,
    window: Window,
    /// Sending never waits, so a link that takes nothing in holds up no operation.
    out: Sender<FromHost>,
}

impl Server {
    fn client(&self) -> Client<'_> {
        Client::of_window(self.layout.clone(), Ok(&self.window))
    }

    fn say(&self, message: FromHost) {
        self.out.send(message).ok();
    }

    fn call(&self, id: &str, name: &str, request: Value) -> Result<FromHost> {
        let (operation, id) = (protocol::operation(name)?, id.to_owned());
        let call = || (operation.call)(&self.client(), request);
        let outcome =
            if operation.only_reads() { Ok(call()?) } else { receipts::once(&self.layout, &id, call)? };
        Ok(match outcome {
            Ok(response) => FromHost::Answer { id, response: bounded(response)? },
            Err(receipt) => FromHost::Receipt { id, receipt },
        })
    }
}

/// With room left for the rest of its line.
fn bounded(response: String) -> Result<Box<RawValue>> {
    if response.len() > LONGEST_LINE - 4096 {
        return Err(protocol::too_long());
    }
    RawValue::from_string(response).map_err(Error::internal)
}

/// Returns at the end of input, or after a silence, once all that it began is finished.
pub fn run(layout: Layout) -> Result<()> {
    Client::anywhere(layout.clone()).must_be_at_owners_hand("serve an estate")?;
    let lock = Window::open(&layout)?;
    let (out, outgoing) = mpsc::channel();
    let server = Arc::new(Server { window: lock.proof(), layout, out });
    server.client().owner_is_back()?;
    receipts::prune(&server.layout);
    let (home, path) = (server.layout.user.home.clone(), env::var("PATH").unwrap_or_default());
    server.say(FromHost::Hello(Hello { version: protocol::build_id(), home, path }));

    let (written, all_written) = mpsc::channel::<()>();
    thread::spawn(move || {
        let _written = written;
        loop {
            let message = match outgoing.recv_timeout(HEARTBEAT) {
                Err(mpsc::RecvTimeoutError::Disconnected) => return,
                message => message.unwrap_or(FromHost::Beat {}),
            };
            protocol::write(&mut io::stdout(), &message).ok();
        }
    });
    let under_way = listen(&server);
    drop(lock);
    under_way.into_iter().for_each(|call| drop(call.join()));
    drop(server);
    all_written.recv_timeout(HEARTBEAT).ok();
    Ok(())
}

/// Gives the calls that are still under way.
fn listen(server: &Arc<Server>) -> Vec<JoinHandle<()>> {
    let (heard, incoming) = mpsc::channel();
    thread::spawn(move || {
        let mut input = protocol::noting(io::stdin(), || drop(heard.send(Ok(String::new()))));
        std::iter::from_fn(|| protocol::read_line(&mut input).transpose()).try_for_each(|it| heard.send(it))
    });
    let (mut under_way, mut _watch) = (Vec::<JoinHandle<()>>::new(), None);
    while let Ok(line) = incoming.recv_timeout(SILENCE) {
        if line.as_ref().is_ok_and(|it| it.trim().is_empty()) {
            continue;
        }
        under_way.retain(|call| !call.is_finished());
        let each = server.clone();
        match line.and_then(|line| serde_json::from_str(&line).map_err(unreadable)) {
            Ok(ToHost::Beat {}) => {}
            Ok(ToHost::Call { id, operation, request }) => under_way.push(thread::spawn(move || {
                // The window would wait for ever for a call that got no answer.
                let answer = catch_unwind(AssertUnwindSafe(|| each.call(&id, &operation, request.into())))
                    .unwrap_or_else(|_| Err(Error::internal(format!("{operation} panicked"))));
                each.say(answer.unwrap_or_else(|error| FromHost::Refusal { id, error }));
            })),
            Ok(ToHost::Recall { id }) => under_way.push(thread::spawn(move || {
                each.say(match receipts::recall(&each.layout, &id) {
                    Ok(receipt) => FromHost::Receipt { id, receipt },
                    Err(error) => FromHost::Refusal { id, error },
                });
            })),
            Ok(ToHost::Follow { cursor }) => match changes::follow(each, cursor) {
                Ok(watch) => _watch = Some(watch),
                Err(error) => server.say(FromHost::Error(error)),
            },
            Err(error) => server.say(FromHost::Error(error)),
        }
    }
    under_way
}

fn unreadable(cause: serde_json::Error) -> Error {
    Code::Invalid.because(format!("A line can't be read: {cause}."), "Send one JSON message on each line.")
}
