//! `timeline` and `rewind`. They work in a checkout whose repository has been deleted.

use std::io::{self, IsTerminal};

use serde_json::json;
use watchbill_core::base::text::count;
use watchbill_core::model::point::{PointCause, PointId, RestorePoint, Rewind};
use watchbill_core::{Code, Result};

use super::{anywhere, detached, working_folder};
use crate::args::{self, PointsCommand};
use crate::output::{self, Output};

const NAMED: usize = 40;

pub fn run(command: PointsCommand) -> Result<Output> {
    match command {
        PointsCommand::Timeline { session } => timeline(session),
        PointsCommand::Rewind(rewind) => run_rewind(rewind),
        PointsCommand::TakePoint { project, checkout } => {
            detached(|client| client.take_point(project.into(), checkout))
        }
        PointsCommand::ThinPoints { project } => detached(|client| client.thin_points(project.into())),
    }
}

fn timeline(session: Option<String>) -> Result<Output> {
    let client = anywhere()?;
    let (project, checkout) = client.checkout_around(working_folder()?)?;
    let session = session.map(|name| client.session(name)).transpose()?.map(|it| it.id);
    let mut timeline = client.points(project.id, checkout, session)?;
    timeline.points.reverse();
    let row = |point: &RestorePoint| {
        let by = point.session.clone().and_then(|id| client.session_title(id).ok()).unwrap_or_default();
        let changed = match (point.cause, point.moves_git) {
            _ if point.other_change.is_some() => point.other_change.clone().unwrap_or_default(),
            (PointCause::First, _) | (_, false) => count(point.files as usize, "file"),
            _ if point.files == 0 => "git".to_owned(),
            _ => format!("{}, git", count(point.files as usize, "file")),
        };
        let after = point.call.clone().unwrap_or_else(|| {
            (if point.cause == PointCause::First {
                "The first point"
            } else {
                "Changes made outside any call"
            })
            .to_owned()
        });
        [point.id.to_string(), output::time(point.at), changed, by, after]
    };
    let mut text = match timeline.points.is_empty() {
        true => {
            "There is no restore point yet. One is made before and after each call that can change files."
                .to_owned()
        }
        false => {
            output::table(["ID", "AT", "CHANGED", "SESSION", "AFTER"], timeline.points.iter().map(row))
                + "\nEach is the state after its change. To take a change back, rewind to the point above it."
        }
    };
    text += &section("Not saved", timeline.unsaved.iter().map(|it| format!("{}: {}", it.path, it.why)));
    Output::new(&timeline.points, text)
}

fn run_rewind(args::Rewind { id, paths, dry_run, yes, commits }: args::Rewind) -> Result<Output> {
    let (client, folder) = (anywhere()?, working_folder()?);
    client.may("rewind")?;
    let (project, here) = client.checkout_around(folder.clone()).map(|(project, here)| (project.id, here))?;
    if commits {
        client.give_commits(project, id)?;
        return Output::new(
            &json!({ "changed": [], "saved": null }),
            format!("Git has the commits of point {id} again."),
        );
    }
    client.must_stay_in(project.clone(), id, here.clone())?;
    let paths: Vec<_> = paths.iter().map(|path| folder.join(path)).collect();
    let mut shown = None;
    if dry_run || !yes {
        let preview = client.preview_rewind(project.clone(), id, paths.clone())?;
        let place = client.layout().short(&preview.checkout);
        let text = format!("Rewinding {place} to point {id} would:{}", details(&preview));
        if preview.changed.is_empty() && preview.git.is_empty() {
            return Output::new(&preview, outcome(&preview, id, None));
        } else if dry_run {
            return Output::new(&preview, text);
        } else if !io::stdin().is_terminal() {
            return Err(Code::Refused.because(text, "Nothing was changed. Add --yes if you mean it."));
        }
        let answer = output::ask(&format!("{text}\nWhat it replaces is saved first. Rewind? [y/N]"));
        if !matches!(answer.as_deref(), Some("y" | "yes")) {
            return Err(Code::Refused.because("Nothing was changed.", "Answer y if you mean it."));
        }
        shown = Some(preview.digest);
    }
    let done = client.rewind(project, id, paths, shown)?;
    let elsewhere = (done.checkout != here).then(|| client.layout().short(&done.checkout));
    Output::new(&done, outcome(&done, id, elsewhere))
}

/// `elsewhere` names the checkout, if the command was not run in it.
fn outcome(done: &Rewind, id: PointId, elsewhere: Option<String>) -> String {
    let (place, there) = elsewhere.map_or((String::new(), ""), |it| (format!(" in {it}"), " there"));
    let files = match (done.changed.len() - done.deleted.len(), done.deleted.len()) {
        (0, 0) if !done.git.is_empty() => "Changed only git".to_owned(),
        (0, 0) if done.skipped.is_empty() => return format!("Nothing{place} differs from point {id}."),
        (0, 0) => return format!("Nothing{place} can be put back from point {id}.{}", skipped(done)),
        (written, 0) => format!("Put {} back", count(written, "file")),
        (0, deleted) => format!("Deleted {}", count(deleted, "file")),
        (written, deleted) => format!("Put {} back and deleted {deleted}", count(written, "file")),
    };
    format!(
        "{files}{place}, to match point {id}. `watchbill rewind {}`{there} takes that back.{}{}",
        done.saved.unwrap_or(id),
        section("In git", done.git.iter().cloned()),
        skipped(done),
    )
}

fn details(rewind: &Rewind) -> String {
    let deleted: std::collections::HashSet<_> = rewind.deleted.iter().collect();
    [
        section("Put back", rewind.changed.iter().filter(|it| !deleted.contains(it)).cloned()),
        section("Delete", rewind.deleted.iter().cloned()),
        section("In git", rewind.git.iter().cloned()),
        section("Take these later commits off their branch", rewind.later_commits.iter().cloned()),
        skipped(rewind),
    ]
    .concat()
}

fn skipped(rewind: &Rewind) -> String {
    section("Left as it is", rewind.skipped.iter().cloned())
}

/// Empty where there are no lines.
fn section(heading: &str, lines: impl Iterator<Item = String>) -> String {
    let mut lines: Vec<_> = lines.collect();
    if lines.len() > NAMED {
        let more = lines.split_off(NAMED).len();
        lines.push(format!("and {more} more"));
    }
    if lines.is_empty() { String::new() } else { format!("\n{heading}:\n  {}", lines.join("\n  ")) }
}
