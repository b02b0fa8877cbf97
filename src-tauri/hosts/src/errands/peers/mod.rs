//! Lets sessions find and message those of the same project on other hosts.

pub(super) mod messages;
pub(super) mod presence;

use watchbill_core::base::{id::ProjectId, origin};
use watchbill_core::model::project::Project;

use super::Side;

/// Of one host. It bounds the comparing of two hosts' lists.
const MOST_PROJECTS: usize = 500;

/// `None` until that estate has been heard from.
fn projects(side: &Side) -> Option<Vec<Project>> {
    let mut projects = side.projects()?;
    projects.retain(|it| it.identity.is_some());
    projects.truncate(MOST_PROJECTS);
    Some(projects)
}

/// Those of `ours` that are the same as `project`, by the ids that their own estate has for them.
fn same_as(project: &Project, ours: &[Project]) -> Vec<ProjectId> {
    let same = ours.iter().filter(|it| it.is_same(project));
    same.map(|it| origin::split(it.id.as_str()).0.to_owned().into()).collect()
}

/// An id without the name of `host`, if it ends in that.
fn within<'a>(id: &'a str, host: &str) -> Option<&'a str> {
    id.strip_suffix(host)?.strip_suffix('@')
}

/// Whether it is an id that `host` made. A session is told ids in Watchbill's own voice, so none may hold words.
fn is_made_by(id: &str, host: &str) -> bool {
    let is_uuid = |own: &str| own.len() == 36 && own.bytes().all(|it| it.is_ascii_hexdigit() || it == b'-');
    within(id, host).is_some_and(is_uuid)
}

fn bytes(value: &impl serde::Serialize) -> usize {
    serde_json::to_string(value).map_or(usize::MAX, |it| it.len())
}
