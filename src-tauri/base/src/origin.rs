//! Which host an id is from. In the window, an id from another host ends in `@` and that host's name.
//!
//! The name is added as a host's answer is read, and taken off as a request for it is read. So a request finds its
//! host by its ids, and nothing that a host says can pass for a thing on another.

use std::{cell::RefCell, collections::BTreeSet};

use serde::{Deserialize, Deserializer};

/// `None` is this machine.
pub type Origins = BTreeSet<Option<String>>;

enum Crossing {
    From(String),
    To(Origins),
}

thread_local! {
    // serde gives a type no context to be read in.
    static CROSSING: RefCell<Option<Crossing>> = const { RefCell::new(None) };
}

/// Each id that `read` reads gets the host's name.
pub fn arriving<T>(host: &str, read: impl FnOnce() -> T) -> T {
    during(Crossing::From(host.to_owned()), read).0
}

/// Each id that `read` reads loses its host's name. Gives those names too.
pub fn leaving<T>(read: impl FnOnce() -> T) -> (T, Origins) {
    match during(Crossing::To(Origins::new()), read) {
        (value, Some(Crossing::To(origins))) => (value, origins),
        (value, _) => (value, Origins::new()),
    }
}

fn during<T>(crossing: Crossing, read: impl FnOnce() -> T) -> (T, Option<Crossing>) {
    /// Ends it at a panic too, since the thread may be used again.
    struct End;
    impl Drop for End {
        fn drop(&mut self) {
            CROSSING.set(None);
        }
    }
    let _end = End;
    CROSSING.set(Some(crossing));
    (read(), CROSSING.take())
}

/// The id that its own host knows, and that host's name.
pub fn split(id: &str) -> (&str, Option<&str>) {
    id.rsplit_once('@').map_or((id, None), |(own, host)| (own, Some(host)))
}

pub fn join(id: &str, host: &str) -> String {
    format!("{id}@{host}")
}

pub(crate) fn crossed(id: String) -> String {
    CROSSING.with_borrow_mut(|crossing| match crossing {
        None => id,
        Some(Crossing::From(host)) => join(&id, host),
        Some(Crossing::To(origins)) => {
            let (own, host) = split(&id);
            origins.insert(host.map(str::to_owned));
            own.to_owned()
        }
    })
}

/// Those that are unique across projects are UUIDs.
fn crossed_if_unique(id: String) -> String {
    let is_uuid = id.len() >= 36 && [8, 13, 18, 23].iter().all(|at| id.as_bytes()[*at] == b'-');
    if is_uuid { crossed(id) } else { id }
}

/// For a field that holds an id of one kind or another.
pub fn any_id<'a, D: Deserializer<'a>>(from: D) -> Result<String, D::Error> {
    String::deserialize(from).map(crossed_if_unique)
}

pub fn any_id_or_none<'a, D: Deserializer<'a>>(from: D) -> Result<Option<String>, D::Error> {
    Option::deserialize(from).map(|id| id.map(crossed_if_unique))
}

/// For an error's words, which say where it happened.
pub(crate) fn message<'a, D: Deserializer<'a>>(from: D) -> Result<String, D::Error> {
    let message = String::deserialize(from)?;
    Ok(CROSSING.with_borrow(|crossing| match crossing {
        Some(Crossing::From(host)) => format!("On {host}: {message}"),
        _ => message,
    }))
}
