//! Tasks that wait for each other in a ring would wait for ever.

use std::collections::{BTreeMap, VecDeque, btree_map::Entry};

use crate::{Code, Result, base::id::TaskId};

/// Refuses a task that depends on itself, by however long a way, and names the shortest such way.
pub fn must_not_cycle(task: &TaskId, parents_of: impl Fn(&TaskId) -> Result<Vec<TaskId>>) -> Result<()> {
    let (mut reached_from, mut next) = (BTreeMap::new(), VecDeque::from([task.clone()]));
    while let Some(child) = next.pop_front() {
        for parent in parents_of(&child)? {
            if parent == *task {
                let way_back = std::iter::successors(Some(&child), |id| reached_from.get(*id));
                let mut way: Vec<&str> = std::iter::once(task).chain(way_back).map(TaskId::as_str).collect();
                way.reverse();
                return Err(Code::Invalid.because(
                    format!("{task} would depend on itself, which is a cycle: {}.", way.join(" → ")),
                    "Nothing was changed. Take one of those dependencies away.",
                ));
            }
            if let Entry::Vacant(unseen) = reached_from.entry(parent.clone()) {
                unseen.insert(child.clone());
                next.push_back(parent);
            }
        }
    }
    Ok(())
}
