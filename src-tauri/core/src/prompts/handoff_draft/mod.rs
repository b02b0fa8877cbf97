//! Drafts a handoff from the estate, git and the session's conversation. It calls no model, so it works for a dead
//! session too.

mod items;

use std::{cmp::Reverse, path::Path};

use super::packet;
use crate::model::approval::{Approval, ApprovalKind, ApprovalState};
use crate::model::completion::{CheckRun, Gate};
use crate::model::handoff::{Gist, Item, ItemKind, Section, SectionName, Snapshot, Undone};
use crate::model::lane::{Lane, LaneState};
use crate::model::project::{Observed, TreeState};
use crate::model::{health::Release, ledger::Entry, record::Record, task::Task};
use crate::{base::text, model::session::Session};

pub use self::items::{OWN_GOAL, addition, leave_out, summary};

/// A draft stops here, to leave the session and the owner room for their own words.
const DRAFT_WORDS: u32 = 1500;
/// The same for the owner's requests, which the limit in words does not count.
const REQUEST_BYTES: usize = 24 << 10;
const FILES_NAMED: usize = 15;
const YESES_SHOWN: usize = 8;

pub struct Facts<'a> {
    pub session: &'a Session,
    /// Where its work is.
    pub checkout: &'a Path,
    /// The session's, as it stands now.
    pub gate: Option<Gate>,
    /// The last run of each check that has failed on its work, and has not passed since.
    pub failing: Vec<CheckRun>,
    pub tree: Observed<TreeState>,
    pub has_goal: bool,
    /// The names and commands of the policy's checks.
    pub checks: Vec<(String, String)>,
    /// One line for each commit since the session came to the checkout.
    pub commits: Vec<String>,
    /// Those that its successor would take over.
    pub tasks: Vec<Task>,
    /// The handoffs that it took over by. These four are oldest first.
    pub inherited: Vec<Snapshot>,
    pub entries: Vec<Entry>,
    pub records: Vec<Record>,
    pub approvals: Vec<Approval>,
    pub lanes: Vec<Lane>,
    /// Read only for the owner, so that no session can slip words into a draft that is open before them.
    pub private: Option<(Gist, Vec<Undone>)>,
}

/// What the owner wrote and ticked in `earlier` is kept, and so is whatever drafting can't find again.
pub fn compose(facts: &Facts, earlier: Option<&Snapshot>) -> Snapshot {
    let mut sections = Vec::new();
    let mut undecided = Vec::new();
    for (index, name) in SectionName::ALL.iter().copied().enumerate() {
        let before = earlier.and_then(|it| it.sections.iter().find(|section| section.name == name));
        let known = before.map_or(&[][..], |before| &before.claims);
        let mut claims = items::of(name, facts);
        // A transcript can be deleted, and what was read from it then stays.
        let is_unread = facts.private.as_ref().is_none_or(|(gist, _)| *gist == Gist::default());
        let stays = |it: &&Item| items::is_added(it) || it.is_private && is_unread;
        claims.extend(known.iter().filter(stays).cloned());
        let mut claims = items::once_each(claims);
        for (place, item) in claims.iter_mut().enumerate() {
            match known.iter().find(|known| known.key == item.key) {
                Some(known) => item.included = known.included,
                None => undecided.push((index, place)),
            }
        }
        let owner = before.map(|before| before.owner.clone()).unwrap_or_default();
        sections.push(Section {
            name,
            title: name.title().to_owned(),
            seen: seen(name, facts),
            claims,
            owner,
        });
    }
    fitted(&facts.session.title, sections, undecided)
}

/// Unticks items that the owner has yet to see, each whole, until the draft leaves room.
fn fitted(title: &str, mut sections: Vec<Section>, undecided: Vec<(usize, usize)>) -> Snapshot {
    let (mut owners, mut others): (Vec<_>, Vec<_>) =
        undecided.into_iter().partition(|&(index, place)| sections[index].claims[place].is_owners());
    // A constraint takes a line, and a pasted log many. The first request is the job itself.
    owners.sort_by_key(|&(index, place)| {
        let bytes = sections[index].claims[place].text.len();
        ((index, place) == (0, 0) && bytes <= REQUEST_BYTES, Reverse(bytes))
    });
    let carried = sections.iter().flat_map(|it| &it.claims).filter(|it| it.included && it.is_owners());
    let mut bytes: usize = carried.map(|it| it.text.len()).sum();
    for (index, place) in owners {
        let item = &mut sections[index].claims[place];
        item.included = bytes <= REQUEST_BYTES;
        bytes -= if item.included { 0 } else { item.text.len() };
    }
    // The oldest of each section go first, and the job and what is left of it last.
    others.sort_by_key(|&(index, place)| {
        let Section { name, claims, .. } = &sections[index];
        let is_the_job = matches!(name, SectionName::Goal | SectionName::Unfinished);
        (is_the_job, claims[place].kind == ItemKind::Seen, claims[place].is_private, place)
    });
    let mut snapshot = Snapshot::of(title, sections);
    for (index, place) in others {
        if snapshot.words <= DRAFT_WORDS {
            break;
        }
        snapshot.sections[index].claims[place].included = false;
        snapshot = Snapshot::of(title, snapshot.sections);
    }
    snapshot
}

/// What a successor should not go without, if `fresh` has it and `shown` has not.
pub fn news(shown: &Snapshot, fresh: &Snapshot) -> Option<&'static str> {
    let mut new = fresh.items().filter(|item| shown.items().all(|it| it.key != item.key));
    new.find_map(|item| match item.kind {
        ItemKind::Request => Some("a request of yours"),
        ItemKind::Denial => Some("a denial of yours"),
        _ => items::is_failing_check(item).then_some("a check that fails"),
    })
}

fn seen(name: SectionName, facts: &Facts) -> Vec<String> {
    let session = facts.session;
    let files = |what: &str, paths: &[String]| {
        (!paths.is_empty()).then(|| format!("{what}: {}", text::some_of(paths, FILES_NAMED)))
    };
    match name {
        SectionName::Goal => {
            let goal = "the project has a goal too, which Watchbill gives every session as it starts";
            facts.has_goal.then(|| goal.to_owned()).into_iter().collect()
        }
        SectionName::Acceptance => facts
            .checks
            .iter()
            .map(|(name, run)| format!("the check \"{name}\" must pass: `{}`", text::clip(run, 200)))
            .collect(),
        SectionName::Allowed => {
            let mut lines: Vec<String> = facts.approvals.iter().filter_map(not_denied).collect();
            lines.drain(..lines.len().saturating_sub(YESES_SHOWN));
            lines.extend(
                (!lines.is_empty()).then(|| "an approval is for one use, and does not carry over".to_owned()),
            );
            lines
        }
        SectionName::WorkingState => {
            let place = format!("{} {}", facts.checkout.display(), packet::describe_tree(&facts.tree));
            let dirty = facts.tree.known().and_then(|tree| files("uncommitted", &tree.dirty));
            let ended = session.ending.map(|ending| format!("the session is closed ({ending})"));
            [Some(place), dirty, files("it changed, newest first", &session.touched), ended]
                .into_iter()
                .flatten()
                .collect()
        }
        SectionName::Progress => {
            let commits = facts.commits.iter().map(|commit| format!("commit {}", text::clip(commit, 120)));
            commits.chain(facts.gate.iter().map(|gate| format!("its checks: {}", gate.line()))).collect()
        }
        SectionName::LiveWork => {
            let running = facts.lanes.iter().filter(|lane| lane.state == LaneState::Running);
            let background = session.release.and_then(|release| match release {
                Release::Verified | Release::Unsupported => None,
                Release::NotReleased => Some("it left work running in the background"),
                Release::Unknown => Some("it may have left work running in the background"),
            });
            let lanes = running.take(8).map(|lane| format!("a subagent still runs: {}", lane.label()));
            lanes.chain(background.map(String::from)).collect()
        }
        SectionName::FirstAction => vec![first_action(facts)],
        SectionName::Decisions | SectionName::FailedAttempts | SectionName::Unfinished => Vec::new(),
    }
}

fn not_denied(approval: &Approval) -> Option<String> {
    let outcome = match approval.state {
        _ if approval.kind == ApprovalKind::Prompt => return None,
        ApprovalState::Used | ApprovalState::Approved | ApprovalState::Expired => "approved, once,",
        ApprovalState::Waiting | ApprovalState::Unanswered => "has not answered",
        _ => return None,
    };
    let words = approval.words.as_ref().map(|words| format!(", saying: {words}")).unwrap_or_default();
    Some(format!("the owner {outcome} `{}`{words}", approval.summary))
}

/// It repeats no item, since the owner may leave that item out.
fn first_action(facts: &Facts) -> String {
    let look = match facts.tree {
        Observed::Unsupported => "look through the folder",
        _ => "run `git status` and `git diff`, and compare them with the working state above",
    };
    let has_reported = |task: &Task| task.report().is_some();
    let next = match !facts.tasks.is_empty() && facts.tasks.iter().all(has_reported) {
        true => "wait to hear whether the task is sent back",
        false => "go on with the work, starting with anything that fails",
    };
    format!("in {}, {look}. Then {next}.", facts.checkout.display())
}
