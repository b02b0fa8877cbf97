//! The manual lists exactly the keys that a policy and a task file take.

use std::collections::BTreeSet;

use watchbill_core::Error;
use watchbill_core::model::{policy::Policy, task::TaskDraft};

use super::page::Page;

/// Every key beneath `table`, with dots. A parser names those that it knows as it refuses one that it does not.
fn accepted(table: &str, refusal: fn(&str) -> Option<Error>) -> BTreeSet<String> {
    let headers = match table {
        "" => vec![String::new()],
        _ => vec![format!("[{table}]"), format!("[[{table}]]"), format!("[{table}.NAME]")],
    };
    let found = headers.iter().find_map(|header| {
        let message = refusal(&format!("{header}\nunheard_of = 1"))?.message;
        let (_, known) = message.split_once("unknown field `unheard_of`, expected")?;
        Some((header.trim_matches(['[', ']']), known.to_owned()))
    });
    let Some((table, known)) = found else { return BTreeSet::from([plain(table)]) };
    let keys = known.split('`').skip(1).step_by(2);
    keys.flat_map(|key| accepted(format!("{table}.{key}").trim_start_matches('.'), refusal)).collect()
}

/// `[[checks]]` is `checks`. A part in capitals, as in `models.ROLE`, is the user's own word.
fn plain(key: &str) -> String {
    let parts = key.trim_matches(['[', ']']).split('.');
    parts.filter(|part| !part.starts_with(char::is_uppercase)).collect::<Vec<_>>().join(".")
}

#[test]
fn the_policy_page_has_exactly_the_policys_keys() {
    let page = Page::read("docs/policy.md");
    let mut documented: BTreeSet<_> = page.first_column("Key").iter().map(|key| plain(key)).collect();
    for row in page.rows.iter().filter(|row| row.table.starts_with('[')) {
        documented.extend(row.cells[0].iter().map(|key| format!("{}.{key}", plain(&row.table))));
    }
    assert_eq!(documented, accepted("", |source| Policy::parse("policy", source).err()));
}

#[test]
fn the_policys_documented_defaults_are_its_defaults() {
    let page = Page::read("docs/policy.md");
    let lines = page
        .table("Key")
        .filter_map(|row| Some(format!("{} = {}\n", row.cells[0][0], row.cells[1].first()?)));
    let source: String = lines.collect();
    assert!(!source.is_empty(), "nothing was found to check");
    let documented = Policy::parse(&page.name, &source).unwrap();
    assert_eq!(format!("{documented:#?}"), format!("{:#?}", Policy::default()));
}

#[test]
fn the_tasks_page_has_exactly_a_tasks_fields() {
    let fields = accepted("", |source| TaskDraft::parse("task", source).err());
    assert_eq!(Page::read("docs/tasks.md").first_column("Field"), fields);
}
