//! The window's link to one host. It has threads of its own, so a slow host holds up nothing else.

mod keep;
mod listen;

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, mpsc};
use std::{path::PathBuf, thread};

use serde::de::DeserializeOwned;
use serde_json::Value;
use watchbill_core::base::{origin, time::Timestamp};
use watchbill_core::model::event::{Alert, Topic};
use watchbill_core::model::host::{CutOff, Host, HostState, HostView};
use watchbill_core::{Code, Error, Result};
use watchbill_estate::{api::Operation, guard::approval::Inbox, new_id, now, zone};

use crate::locked;
use crate::protocol::{self, Hello, ToHost};
use crate::reach::{Ender, Route, askpass::Asked};

/// What has changed on a host, or in the link to it. The ids in it end in the host's name.
pub struct News {
    pub topics: Vec<Topic>,
    pub alerts: Vec<Alert>,
}

pub type Tell = Arc<dyn Fn(&Arc<Link>, News) + Send + Sync>;
/// Every link of the window.
pub(crate) type Links = Box<dyn Fn() -> Vec<Arc<Link>> + Send + Sync>;

pub struct Link {
    pub host: Host,
    /// This machine's `watchbill`.
    program: PathBuf,
    state: Mutex<State>,
    orders: mpsc::Sender<Order>,
    tell: Tell,
    all: Links,
}

/// What the owner can ask of a link that is not connected.
#[derive(PartialEq)]
enum Order {
    Retry,
    Install,
}

struct State {
    stands: HostState,
    heard_at: Timestamp,
    problem: Option<Error>,
    /// Why the try that is under way is being ended from this side.
    given_up: Option<Error>,
    asked: Option<Asked>,
    last_asked: Option<String>,
    cut_off: Vec<CutOff>,
    hello: Option<Hello>,
    /// The machine's name and the home folder, as the last login found them.
    account: Vec<String>,
    cursor: Option<i64>,
    /// The last response to each operation that spans hosts. They outlast the connection.
    responses: BTreeMap<&'static str, Arc<str>>,
    connection: Option<Connection>,
    /// How many there have been.
    connections: u64,
    /// The route and the shells of the try that is under way.
    route: Option<Arc<Route>>,
    shells: Vec<Ender>,
    is_closed: bool,
}

struct Connection {
    out: mpsc::Sender<ToHost>,
    waiting: HashMap<String, Waiting>,
}

struct Waiting {
    /// For a button: what the owner is to be told of if the answer is lost.
    pressed: Option<CutOff>,
    answer: mpsc::Sender<Result<String>>,
}

impl Link {
    /// It connects, and connects again, until it is closed.
    pub(crate) fn open(host: Host, program: PathBuf, tell: Tell, all: Links) -> Arc<Self> {
        let state = State {
            stands: HostState::Connecting,
            heard_at: now(),
            problem: None,
            given_up: None,
            asked: None,
            last_asked: None,
            cut_off: Vec::new(),
            hello: None,
            account: Vec::new(),
            cursor: None,
            responses: BTreeMap::new(),
            connection: None,
            route: None,
            connections: 0,
            shells: Vec::new(),
            is_closed: false,
        };
        let (orders, given) = mpsc::channel();
        let link = Arc::new(Self { host, program, state: Mutex::new(state), orders, tell, all });
        let kept = link.clone();
        thread::spawn(move || keep::run(&kept, &given));
        link
    }

    pub fn close(&self) {
        locked(&self.state).is_closed = true;
        self.hang_up();
        self.retry();
    }

    /// Closes it, and has the window forget all that it showed.
    pub(crate) fn forget(self: &Arc<Self>) {
        self.close();
        (self.tell)(self, News { topics: Topic::ALL.to_vec(), alerts: Vec::new() });
    }

    fn hang_up(&self) {
        let mut state = locked(&self.state);
        let (route, shells) = (state.route.take(), std::mem::take(&mut state.shells));
        drop(state);
        shells.iter().for_each(Ender::end);
        route.inspect(|it| it.clear());
    }

    pub fn view(&self) -> HostView {
        let state = locked(&self.state);
        HostView {
            host: self.host.clone(),
            state: state.stands.clone(),
            unreachable_since: (state.stands != HostState::Connected).then_some(state.heard_at),
            problem: state.problem.clone(),
            prompt: state.asked.as_ref().map(|it| it.prompt.clone()),
            home: state.hello.as_ref().map(|it| it.home.clone()),
            cut_off: state.cut_off.clone(),
        }
    }

    pub fn is_connected(&self) -> bool {
        locked(&self.state).stands == HostState::Connected
    }

    /// The link that is connected to the same account under another name.
    fn twin(&self) -> Option<Arc<Link>> {
        let account = locked(&self.state).account.clone();
        (self.all)().into_iter().find(|it| it.is_connected() && locked(&it.state).account == account)
    }

    pub(crate) fn connections(&self) -> u64 {
        locked(&self.state).connections
    }

    /// Tries now, if it is waiting or has stopped.
    pub fn retry(&self) {
        self.orders.send(Order::Retry).ok();
    }

    /// The owner's consent to put this version's program there.
    pub fn install(&self) {
        self.orders.send(Order::Install).ok();
    }

    /// With no answer, it stops connecting.
    pub fn answer(self: &Arc<Self>, prompt: &str, answer: Option<&str>) -> Result<()> {
        let asked = self.change(|state| state.asked.take_if(|it| it.prompt.id == prompt));
        let asked = asked.ok_or_else(|| Code::Stale.because("ssh no longer asks that.", "Connect again."))?;
        match answer {
            Some(answer) => asked.answer(answer),
            // ssh would take that for an empty password, and ask again.
            None => self.give_up(Code::Refused.because(
                format!("You cancelled the login to {}.", self.host.name),
                "Connect again when you are ready.",
            )),
        }
        Ok(())
    }

    /// Ends the try or the connection that is under way, for this reason.
    fn give_up(&self, why: Error) {
        locked(&self.state).given_up = Some(why);
        self.hang_up();
    }

    pub fn dismiss(self: &Arc<Self>, cut_off: &str) {
        self.change(|state| state.cut_off.retain(|it| it.id != cut_off));
    }

    fn change<T>(self: &Arc<Self>, change: impl FnOnce(&mut State) -> T) -> T {
        let outcome = change(&mut locked(&self.state));
        (self.tell)(self, News { topics: vec![Topic::Hosts], alerts: Vec::new() });
        outcome
    }

    /// The last response to an operation that spans hosts.
    pub fn last(&self, operation: &str) -> Option<Arc<str>> {
        let state = locked(&self.state);
        state.responses.get(operation).filter(|_| !state.is_closed).cloned()
    }

    pub fn last_read<T: DeserializeOwned>(&self, operation: &str) -> Option<T> {
        serde_json::from_str(&self.last(operation)?).ok()
    }

    /// For the page. The request's ids are the host's own, and the response's end in its name.
    pub fn call(&self, operation: &'static Operation, request: Value) -> Result<String> {
        let response = self.send(operation, request, !operation.only_reads())?;
        origin::arriving(&self.host.name, || (operation.reread_response)(&response))
            .map_err(|it| self.garbled(&it))
    }

    /// For Watchbill's own errands, which are safe to run again. Both ways, the ids are the host's own.
    pub fn ask<T: DeserializeOwned>(&self, operation: &str, request: Value) -> Result<T> {
        let response = self.send(protocol::operation(operation)?, request, false)?;
        serde_json::from_str(&response).map_err(|it| self.garbled(&it))
    }

    fn send(&self, operation: &Operation, request: Value, is_button: bool) -> Result<String> {
        let (id, (answer, answered)) = (new_id::<String>(), mpsc::channel());
        let pressed = is_button.then(|| self.describe(&id, operation, &request));
        let Value::Object(request) = request else {
            return Err(Error::internal("a request is not an object"));
        };
        let mut state = locked(&self.state);
        let since = state.heard_at;
        let connection = state.connection.as_mut().ok_or_else(|| self.unreachable(since, is_button))?;
        connection.waiting.insert(id.clone(), Waiting { pressed, answer });
        connection.out.send(ToHost::Call { id, operation: operation.name.to_owned(), request }).ok();
        drop(state);
        answered.recv().unwrap_or_else(|_| Err(self.dropped(is_button)))
    }

    /// In case its answer is lost.
    fn describe(&self, id: &str, operation: &Operation, request: &Value) -> CutOff {
        let cards = self.last_read("inbox").map_or_else(Vec::new, |it: Inbox| it.open);
        let card = cards.into_iter().find(|it| request["id"] == origin::split(it.id.as_str()).0);
        CutOff {
            id: id.to_owned(),
            operation: operation.name.to_owned(),
            is_yes: request["decision"]["approve"].as_bool(),
            card: card.map(|it| it.summary),
            at: now(),
            outcome: None,
        }
    }

    /// The command that runs a program there on a terminal, found as the owner's login shell would find it.
    pub fn on_terminal(&self, words: &[String]) -> Result<Vec<String>> {
        let state = locked(&self.state);
        let (Some(_), Some(route), Some(hello)) = (&state.connection, &state.route, &state.hello) else {
            return Err(self.unreachable(state.heard_at, false));
        };
        let path = format!("PATH={}", hello.path);
        let first = ["env", &path, "TERM=xterm-256color"].into_iter();
        route.on_terminal(&first.chain(words.iter().map(String::as_str)).collect::<Vec<_>>())
    }

    fn unreachable(&self, since: Timestamp, is_button: bool) -> Error {
        let unsent = if is_button { ", so nothing was sent" } else { "" };
        Code::Unreachable.because(
            format!(
                "{} has not been reachable since {}{unsent}.",
                self.host.name,
                since.short(now(), &zone())
            ),
            "Try again when it is back. Settings has the reason, under Hosts.",
        )
    }

    fn dropped(&self, is_button: bool) -> Error {
        let message = format!("The link to {} dropped before it answered.", self.host.name);
        match is_button {
            true => Code::Unanswered.because(
                message,
                "It is not sent again. When the host is back, the window says whether it took effect.",
            ),
            false => Code::Unreachable.because(message, "It is read again when the host is back."),
        }
    }

    fn garbled(&self, cause: &serde_json::Error) -> Error {
        let cause = watchbill_core::base::text::clip(&cause.to_string(), 200);
        Code::Invalid.because(
            format!("{} sent something that can't be read: {cause}.", self.host.name),
            "Check that it has the same version of Watchbill, and that nothing else there prints to its output.",
        )
    }
}
