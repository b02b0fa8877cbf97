//! `search`.

use watchbill_core::Result;
use watchbill_core::model::search::{Hit, HitKind, Search};

use super::{Here, anywhere};
use crate::output::{self, Output};

/// It spans projects, so it needs no project around it unless `is_here`.
pub fn run(text: String, kind: Option<HitKind>, is_here: bool) -> Result<Output> {
    let client = if is_here { Here::open(None)?.client } else { anywhere()? };
    client.settle()?;
    client.pick_up_all_edits()?;
    let project = client.standing().ok().map(|caller| caller.project.id.clone());
    let page = client.search(Search { text, kind, project })?;
    if page.hits.is_empty() {
        return Output::new(&page, "Nothing matches. Try fewer words.");
    }
    let projects = client.projects()?;
    let row = |hit: &Hit| {
        let project = projects.iter().find(|it| it.id == hit.project).map(|it| it.name.clone());
        let parts =
            hit.snippet.iter().map(|it| if it.matched { format!("[{}]", it.text) } else { it.text.clone() });
        [
            hit.kind.to_string(),
            project.unwrap_or_default(),
            hit.id.clone(),
            hit.state.clone(),
            parts.collect(),
        ]
    };
    let mut shown = output::table(["KIND", "PROJECT", "ID", "STATE", "MATCH"], page.hits.iter().map(row));
    for more in &page.more {
        let how = if kind.is_some() {
            "Add a word to find them.".to_owned()
        } else {
            format!("See more with --kind {more}.")
        };
        shown += &format!("\nOlder matches of the kind \"{more}\" are left out. {how}");
    }
    Output::new(&page, shown)
}
