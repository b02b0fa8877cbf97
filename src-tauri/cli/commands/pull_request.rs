//! `task pull-request`.

use watchbill_core::Result;
use watchbill_core::base::text::hanging;
use watchbill_core::model::pull_request::{PullRequestCheck, Remark};

use super::Here;
use crate::output::{self, Output};

pub fn look(here: &Here, id: String) -> Result<Output> {
    let view = here.client.look_at_pull_request(here.project(), id)?;
    let mut lines = Vec::new();
    match (&view.url, &view.news.look) {
        (Some(url), Some(look)) => {
            lines.push(format!("{url} is {}, as seen at {}.", look.state, output::time(look.at)));
            lines.extend(view.pull.holdup.map(|it| format!("It {}.", it.in_words())));
            lines.extend(look.checks.iter().map(check).chain(look.remarks.iter().map(remark)));
            lines.extend(look.has_more.then(|| "There is more on GitHub.".to_owned()));
            lines.extend(
                look.withheld.as_ref().map(|it| format!("Some of it could not be read. {}", hanging(it))),
            );
        }
        (Some(url), None) => lines.push(format!("{url} has not been looked at yet.")),
        (None, _) => {
            lines.push(format!("No pull request has been seen for the branch {}.", view.pull.branch))
        }
    }
    lines.extend(view.pull.not_here.as_deref().map(hanging));
    lines.extend(view.news.failure.as_ref().map(|it| hanging(&it.to_string())));
    Ok(Output::new(&view, lines.join("\n"))?.passing(view.news.failure.is_none()))
}

fn check(check: &PullRequestCheck) -> String {
    let said = format!("{}\n{}", check.summary, check.log.as_deref().unwrap_or_default());
    hanging(&format!("{} {}\n{}", check.outcome, check.name, said.trim()))
}

fn remark(remark: &Remark) -> String {
    let place = remark.place.as_ref().map(|it| format!(", on {it}")).unwrap_or_default();
    hanging(&format!("{} by {}{place}\n{}", remark.kind, remark.author, remark.text))
}
