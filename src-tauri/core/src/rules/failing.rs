//! Which of the commands that a session ran still fail, as far as their last runs show.

use crate::base::text;

const MOST: usize = 3;
/// The failure of anything but a check is old news after this many more commands.
const RECENT: usize = 8;
const OUTPUT_BYTES: usize = 16 << 10;
/// These fail to say that they found nothing.
const LOOKUPS: &str = "[ cat cmp command diff find git grep head ls rg sed stat tail test type which";
const CHECKS: &str = "build check clippy eslint jest lint make mypy pytest rspec ruff spec test tests tsc typecheck \
    unittest verify vitest";

#[derive(Default)]
pub struct Failures {
    /// Each with its output, and how many commands came before it.
    runs: Vec<(String, String, usize)>,
    count: usize,
}

impl Failures {
    pub fn note(&mut self, command: &str, output: String, has_failed: bool) {
        let core = core_of(command);
        if core.first().is_none_or(|program| is_in(LOOKUPS, program)) {
            return;
        }
        // A pipe into `tail` hides the exit status.
        let has_failed = has_failed || command.contains('|') && is_check(command) && counts_failures(&output);
        // A pass of all the tests settles a failure of some.
        self.runs.retain(|(earlier, ..)| match core_of(earlier) {
            earlier if has_failed => earlier != core,
            earlier => !earlier.starts_with(&core),
        });
        self.count += 1;
        self.runs.retain(|(earlier, _, at)| is_check(earlier) || self.count - at <= RECENT);
        if has_failed {
            self.runs.push((command.to_owned(), text::end(&output, OUTPUT_BYTES).to_owned(), self.count));
        }
        if self.runs.len() > MOST {
            self.runs.remove(self.runs.iter().position(|it| !is_check(&it.0)).unwrap_or(0));
        }
    }

    /// Each command and its output, oldest first.
    pub fn standing(&self) -> impl Iterator<Item = (&str, &str)> {
        self.runs.iter().map(|(command, output, _)| (command.as_str(), output.as_str()))
    }
}

/// Without the `cd` before it, and whatever trims its output.
fn core_of(command: &str) -> Vec<&str> {
    let rest = command.strip_prefix("cd ").and_then(|it| it.split_once("&&")).map_or(command, |it| it.1);
    rest.split_whitespace().take_while(|word| !word.contains(['|', '>'])).collect()
}

fn is_check(command: &str) -> bool {
    core_of(command)
        .iter()
        .flat_map(|it| it.split(|it: char| !it.is_alphabetic()))
        .any(|it| is_in(CHECKS, it))
}

/// Such as "11 failed" or "2 failing".
fn counts_failures(output: &str) -> bool {
    let words: Vec<&str> = text::end(output, 1000).split_whitespace().collect();
    words.windows(2).any(|pair| pair[0].parse::<u32>().is_ok_and(|it| it > 0) && pair[1].starts_with("fail"))
}

fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|it| it == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(runs: &[(&str, &str, bool)], standing: &[&str]) {
        let mut failures = Failures::default();
        runs.iter().for_each(|(command, output, has_failed)| {
            failures.note(command, output.to_string(), *has_failed)
        });
        assert_eq!(failures.standing().map(|it| it.0).collect::<Vec<_>>(), standing);
    }

    #[test]
    fn a_failure_stands_until_that_command_or_a_wider_one_passes() {
        let some = ("pytest tests/pay.py", "", true);
        check(&[some, ("pytest tests/cart.py", "", false)], &["pytest tests/pay.py"]);
        check(&[some, ("cd shop && pytest 2>&1 | tail", "12 passed, 0 failed", false)], &[]);
        check(&[("pytest", "", true), ("pytest tests/pay.py", "", false)], &["pytest"]);
    }

    #[test]
    fn a_pipe_hides_no_failure_and_a_search_that_finds_nothing_is_none() {
        check(&[("npm test | tail", "11 failed, 3 passed", false)], &["npm test | tail"]);
        check(&[("grep -r retry tests", "", true)], &[]);
    }

    #[test]
    fn only_a_check_is_still_news_many_commands_later() {
        let mut runs = vec![("cargo test", "", true), ("curl localhost", "", true)];
        check(&runs, &["cargo test", "curl localhost"]);
        runs.extend([("echo on", "", false); 9]);
        check(&runs, &["cargo test"]);
    }
}
