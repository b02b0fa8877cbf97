//! The words that go out with a pull request. Whoever can see the repository reads them, under the owner's name.

use watchbill_gate::secret;

use crate::base::text;
use crate::model::audit::{Audit, AuditCheck, CheckName, CheckStatus};
use crate::model::task::Task;

const START: &str = "<!-- Watchbill's audit: an update replaces all from here -->";
const END: &str = "<!-- to here -->";
/// These name sessions, models and spend, which are the owner's own business.
const PRIVATE: [CheckName; 6] = [
    CheckName::Identity,
    CheckName::Transport,
    CheckName::Lease,
    CheckName::Review,
    CheckName::Model,
    CheckName::Runtime,
];
/// With the other limits here, it keeps a description under GitHub's 65,536 characters.
const MOST_CHECKS: usize = 60;
const QUOTED_BYTES: usize = 6000;
const LINE_BYTES: usize = 400;
const TITLE_BYTES: usize = 250;
const BRANCH_WORDS: usize = 40;

/// Folders of this machine, each with what is published in its place. An inner one comes before one that holds it.
pub struct LocalFolders(pub Vec<(String, &'static str)>);

impl LocalFolders {
    fn fit_to_publish(&self, words: &str) -> String {
        let is_name = |it: char| it.is_alphanumeric() || "_-".contains(it);
        let mut words = secret::mask(words);
        for (folder, stand_in) in self.0.iter().filter(|it| it.0.len() > 1) {
            let (mut kept, mut rest) = (String::new(), words.as_str());
            while let Some((before, after)) = rest.split_once(folder.as_str()) {
                let is_whole = !before.ends_with(is_name) && !after.starts_with(is_name);
                kept.push_str(before);
                kept.push_str(if is_whole { stand_in } else { folder.as_str() });
                rest = after;
            }
            words = kept + rest;
        }
        words
    }

    /// In code, GitHub draws no Markdown, notifies nobody of a mention, and closes no issue.
    fn block(&self, words: &str) -> String {
        let words = text::clip(self.fit_to_publish(words).trim(), QUOTED_BYTES);
        let lines: Vec<String> = words.lines().map(text::one_line).collect();
        let fence = "`".repeat(backticks(&words).max(2) + 1);
        format!("{fence}text\n{}\n{fence}", lines.join("\n"))
    }

    fn span(&self, words: &str) -> String {
        let line = text::clip(&text::one_line(&self.fit_to_publish(words)), LINE_BYTES);
        format!("`{}`", line.replace('`', "'"))
    }
}

/// The longest run of them.
fn backticks(words: &str) -> usize {
    words.split(|it| it != '`').map(str::len).max().unwrap_or(0)
}

/// A title can't hold code, so its mentions get a sign that only looks the same.
pub fn title(task: &Task, local: &LocalFolders) -> String {
    let line = text::one_line(&local.fit_to_publish(&task.spec.title));
    text::clip(&line.replace('@', "＠"), TITLE_BYTES)
}

pub fn branch(task: &Task, local: &LocalFolders) -> String {
    let title = title(task, local).to_ascii_lowercase();
    let mut name = task.id.as_str().to_ascii_lowercase();
    let words: Vec<&str> =
        title.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty()).collect();
    // Without a word, it would be the name of the worker's own branch.
    let words = if words.is_empty() { "work".to_owned() } else { words.join("-") };
    name.push('-');
    name.push_str(words[..words.len().min(BRANCH_WORDS)].trim_end_matches('-'));
    name
}

/// What any command printed is left out, and so is the reason for a waiver. `commit` is the one that was pushed.
pub fn description(task: &Task, audit: &Audit, commit: &str, local: &LocalFolders) -> String {
    let row = |check: &AuditCheck| {
        let status = match check.status {
            CheckStatus::Pass => "Passed",
            CheckStatus::Fail => "**Failed**",
            _ => "Not known",
        };
        let names_others = check.name == CheckName::Effects && check.status != CheckStatus::Pass;
        match names_others || PRIVATE.contains(&check.name) {
            true => (check.status == CheckStatus::Fail).then(|| format!("- {status}, {}", check.name)),
            false => Some(format!("- {status}, {}: {}", check.name, local.span(&check.in_a_line()))),
        }
    };
    let rows: Vec<String> = audit.checks.iter().filter_map(row).take(MOST_CHECKS).collect();
    let verdict = match audit.faults().count() {
        0 => "It found no fault.".to_owned(),
        faults => {
            format!("It raised {}, and the work was accepted all the same.", text::count(faults, "point"))
        }
    };
    let said = task.report().map_or("", |it| &it.summary);
    let parts = [
        START.to_owned(),
        format!("## What was asked for\n\n{}", local.block(&task.spec.outcome)),
        format!("## What the agent says it did\n\n{}", local.block(said)),
        format!("## Audit\n\nWatchbill checked the files of {commit} for itself. {verdict}"),
        rows.join("\n"),
        END.to_owned(),
    ];
    parts.join("\n\n")
}

/// Whatever people have written around the earlier audit stays.
pub fn updated(present: &str, description: &str) -> String {
    let around =
        present.split_once(START).and_then(|(before, rest)| Some((before, rest.rsplit_once(END)?.1)));
    match around {
        Some((before, after)) => format!("{before}{description}{after}"),
        None => format!("{}\n\n{description}", present.trim_end()).trim_start().to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn local() -> LocalFolders {
        LocalFolders(vec![("/home/al/shop".into(), "."), ("/home/al".into(), "~"), ("/".into(), "~")])
    }

    #[test]
    fn only_a_whole_local_folder_is_replaced() {
        assert_eq!(
            local()
                .fit_to_publish("/home/al/shop/a.py, /home/al/shop-2, (/home/al), /home/alan, src/home/al"),
            "./a.py, ~/shop-2, (~), /home/alan, src/home/al"
        );
    }

    #[test]
    fn no_text_gets_out_of_its_code() {
        assert_eq!(local().block("a\r\n````\n@all\u{202e}"), "`````text\na\n````\n@all\u{fffd}\n`````");
        assert_eq!(local().span("`` @all\n\n# b"), "`'' @all⏎⏎# b`");
    }

    #[test]
    fn an_update_keeps_what_people_wrote_whatever_the_agent_did() {
        let (first, second) =
            (format!("{START}\nsaid {END} {START} this\n{END}"), format!("{START}\nnew\n{END}"));
        assert_eq!(
            updated(&format!("Above\r\n{first}\r\nBelow"), &second),
            format!("Above\r\n{second}\r\nBelow")
        );
        assert_eq!(updated("All mine\n", &second), format!("All mine\n\n{second}"));
        assert_eq!(updated("", &second), second);
    }
}
