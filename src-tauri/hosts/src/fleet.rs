//! All the hosts that the owner has added, and which of them a request of the page's is for.

use std::sync::{Arc, Mutex};
use std::{collections::BTreeMap, path::PathBuf};

use serde::de::DeserializeOwned;
use serde_json::{Value, value::RawValue};
use watchbill_core::base::origin;
use watchbill_core::model::host::{Host, HostView};
use watchbill_core::{Code, Error, Result, model::event::Topic};
use watchbill_estate::admin::preferences::Preference;
use watchbill_estate::api::{Client, Mark, Operation};
use watchbill_estate::{Layout, sys::window::Window};

use crate::errands::{Runner, Side};
use crate::link::{Link, Tell};
use crate::{locked, protocol};

/// Dropping it closes every link.
#[derive(Default)]
pub struct Fleet {
    /// `None` while this machine's estate can't be opened.
    open: Option<Open>,
    /// In the order in which they were added.
    members: Members,
}

struct Open {
    /// This machine's `watchbill`.
    program: PathBuf,
    tell: Tell,
}

/// This machine's estate is the first.
type Members = Arc<Mutex<Vec<(Side, Runner)>>>;

/// The hosts that are kept in this machine's estate.
pub fn saved(client: &Client) -> Result<Vec<Host>> {
    client.preferred(Preference::Hosts)
}

impl Fleet {
    pub fn open(layout: &Layout, window: &Window, program: PathBuf, tell: Tell) -> Self {
        let members = Members::default();
        let told = Arc::downgrade(&members);
        let tell: Tell = Arc::new(move |link, news| {
            told.upgrade().inspect(|members| wake(members, &news.topics));
            tell(link, news);
        });
        let fleet = Self { open: Some(Open { program, tell }), members };
        // Under one lock, so that no errand sees only some of the hosts.
        let mut members = locked(&fleet.members);
        fleet.enlist(&mut members, Side::Here(layout.clone(), Arc::new(window.proof())));
        // A list that can't be read is reported where it is shown, and keeps nobody from this machine's work.
        for host in saved(&Client::of_window(layout.clone(), Ok(window))).unwrap_or_default() {
            fleet.connect(&mut members, host);
        }
        drop(members);
        fleet.changed_here(&[Topic::Hosts]);
        fleet
    }

    fn connect(&self, members: &mut Vec<(Side, Runner)>, host: Host) {
        if let Some(Open { program, tell }) = &self.open {
            let all = Arc::downgrade(&self.members);
            let all = Box::new(move || all.upgrade().map(|all| links(&locked(&all))).unwrap_or_default());
            self.enlist(members, Side::Far(Link::open(host, program.clone(), tell.clone(), all)));
        }
    }

    fn enlist(&self, members: &mut Vec<(Side, Runner)>, side: Side) {
        let all = Arc::downgrade(&self.members);
        let sides = move || all.upgrade().map(|all| locked(&all).iter().map(|it| it.0.clone()).collect());
        let runner = Runner::start(&side, move || sides().unwrap_or_default());
        members.push((side, runner));
    }

    /// Hears of a change in this machine's estate. With no host, nothing can be due.
    pub fn changed_here(&self, topics: &[Topic]) {
        if topics.contains(&Topic::Hosts) || !self.links().is_empty() {
            wake(&self.members, topics);
        }
    }

    pub fn close(&self) {
        let members = std::mem::take(&mut *locked(&self.members));
        links(&members).iter().for_each(|link| link.close());
    }

    pub fn links(&self) -> Vec<Arc<Link>> {
        links(&locked(&self.members))
    }

    /// Every estate, this machine's first.
    pub fn sides(&self) -> Vec<Side> {
        locked(&self.members).iter().map(|it| it.0.clone()).collect()
    }

    pub fn views(&self) -> Vec<HostView> {
        self.links().iter().map(|link| link.view()).collect()
    }

    pub fn link(&self, name: &str) -> Result<Arc<Link>> {
        self.links().into_iter().find(|it| it.host.name == name).ok_or_else(|| {
            Code::NotFound
                .because(format!("There is no host called {name}."), "Add it in Settings, under Hosts.")
        })
    }

    pub fn add(&self, client: &Client, typed: Host) -> Result<Host> {
        client.must_not_be_demo()?;
        let (host, mut members) = (typed.checked()?, locked(&self.members));
        let links = links(&members);
        let is_same =
            |it: &&Arc<Link>| it.host.name.eq_ignore_ascii_case(&host.name) || it.host.reach == host.reach;
        if let Some(same) = links.iter().find(is_same) {
            return Err(Code::Invalid.because(
                format!("There is a host called {} already.", same.host.name),
                "Use that one, or remove it first.",
            ));
        }
        client
            .prefer(Preference::Hosts, &links.iter().map(|it| &it.host).chain([&host]).collect::<Vec<_>>())?;
        self.connect(&mut members, host.clone());
        Ok(host)
    }

    /// Nothing on the host changes.
    pub fn remove(&self, client: &Client, name: &str) -> Result<()> {
        let (link, mut members) = (self.link(name)?, locked(&self.members));
        let rest: Vec<_> =
            links(&members).iter().map(|it| it.host.clone()).filter(|it| it.name != name).collect();
        client.prefer(Preference::Hosts, &rest)?;
        members.retain(|it| it.0.name() != name);
        drop(members);
        link.forget();
        Ok(())
    }

    /// Goes to the host that the request names, by its ids or its `host`. `here` is this machine's estate.
    pub fn call(&self, here: &Client, operation: &'static Operation, request: Value) -> Result<String> {
        let named = request.get("host").and_then(Value::as_str).map(str::to_owned);
        let (request, mut origins) = origin::leaving(|| operation.reread_request(request));
        let request = request?;
        origins.extend(named.filter(|_| operation.marks.contains(&Mark::AnyHost)).map(Some));
        match (origins.pop_first(), origins.is_empty()) {
            (Some(Some(host)), true) => self.link(&host)?.call(operation, request),
            (Some(None), true) => (operation.call)(here, request),
            (Some(_), false) => Err(Code::Invalid.because(
                "These are on different hosts.",
                "Choose a session of the same host, or hand the work off to the other.",
            )),
            (None, _) => self.call_on_all(here, operation, request),
        }
    }

    /// The same, by name and with the response read.
    pub fn ask<T: DeserializeOwned>(&self, here: &Client, operation: &str, request: Value) -> Result<T> {
        serde_json::from_str(&self.call(here, protocol::operation(operation)?, request)?)
            .map_err(Error::internal)
    }

    /// It waits for no host.
    fn call_on_all(&self, here: &Client, operation: &'static Operation, request: Value) -> Result<String> {
        if operation.marks.contains(&Mark::EveryHost) {
            for link in self.links() {
                let request = request.clone();
                std::thread::spawn(move || link.ask::<Value>(operation.name, request));
            }
        }
        let own = (operation.call)(here, request)?;
        let others: Vec<_> = self.links().iter().filter_map(|link| link.last(operation.name)).collect();
        if others.is_empty() {
            return Ok(own);
        }
        merged(&own, &others.iter().map(|it| &**it).collect::<Vec<_>>()).map_err(Error::internal)
    }
}

impl Drop for Fleet {
    fn drop(&mut self) {
        self.close();
    }
}

fn links(members: &[(Side, Runner)]) -> Vec<Arc<Link>> {
    members
        .iter()
        .filter_map(|it| if let Side::Far(link) = &it.0 { Some(link.clone()) } else { None })
        .collect()
}

fn wake(members: &Members, topics: &[Topic]) {
    locked(members).iter().for_each(|it| it.1.note(topics));
}

/// Of responses of one type: lists are joined, numbers are added, and a flag is set if any is. The rest is this
/// machine's. It works on the text, since a crowd's sessions are too many to parse at each event.
fn merged(own: &str, others: &[&str]) -> serde_json::Result<String> {
    type Fields<'a> = BTreeMap<&'a str, &'a RawValue>;
    let all = || [own].into_iter().chain(others.iter().copied());
    Ok(match own.as_bytes().first() {
        Some(b'[') => {
            let items =
                all().filter_map(|it| it.strip_prefix('[')?.strip_suffix(']')).filter(|it| !it.is_empty());
            format!("[{}]", items.collect::<Vec<_>>().join(","))
        }
        Some(b'{') => {
            let others: Vec<Fields> =
                others.iter().map(|it| serde_json::from_str(it)).collect::<serde_json::Result<_>>()?;
            let mut fields = Vec::new();
            for (name, value) in serde_json::from_str::<Fields>(own)? {
                // No host can turn the window into the demo.
                let theirs =
                    others.iter().filter(|_| name != "demo").filter_map(|it| Some(it.get(name)?.get()));
                fields.push(format!("\"{name}\":{}", merged(value.get(), &theirs.collect::<Vec<_>>())?));
            }
            format!("{{{}}}", fields.join(","))
        }
        Some(b't' | b'f') => all().any(|it| it == "true").to_string(),
        Some(b'0'..=b'9') => all().filter_map(|it| it.parse().ok()).fold(0, u32::saturating_add).to_string(),
        _ => own.to_owned(),
    })
}
