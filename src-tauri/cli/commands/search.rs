//! `search`.

use watchbill_core::{
    Result,
    search::{Hit, HitKind, Search},
};
use watchbill_estate::{Estate, Site};

use super::working_folder;
use crate::output::{self, Output};

/// It spans projects, so it needs no project around it unless `is_here`.
pub fn run(text: String, kind: Option<HitKind>, is_here: bool) -> Result<Output> {
    let estate = Estate::open(Site::from_environment()?)?;
    let asker = estate.actor()?;
    let project =
        if is_here { Some(estate.caller(asker.clone(), &working_folder()?)?.project.id) } else { None };
    estate.settle()?;
    let page = estate.search(&asker, &Search { text, kind, project })?;
    if page.hits.is_empty() {
        return Output::new(&page, "Nothing matches. Try fewer words.");
    }
    let projects = estate.projects()?;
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
