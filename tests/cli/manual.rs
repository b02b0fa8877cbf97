//! README.md and docs/ are true: their examples work, what they name exists, and nothing is left out.

#[allow(dead_code, unused_imports, reason = "only its grammar is read")]
#[path = "../../src-tauri/cli/args/mod.rs"]
mod args;
mod commands;
mod examples;
mod keys;
mod links;
mod page;

use self::page::Page;

/// Gathers every mistake, so that one run shows them all.
#[derive(Default)]
struct Tally {
    checked: usize,
    mistakes: Vec<String>,
}

impl Tally {
    fn check(&mut self, page: &Page, holds: bool, otherwise: String) {
        self.checked += 1;
        if !holds {
            self.mistakes.push(format!("{}: {otherwise}", page.name));
        }
    }

    #[track_caller]
    fn finish(self) {
        assert!(self.checked > 0, "nothing was found to check");
        assert!(self.mistakes.is_empty(), "\n{}", self.mistakes.join("\n"));
    }
}

#[track_caller]
fn on_every_page(check: fn(&Page, &mut Tally)) {
    let mut tally = Tally::default();
    Page::all().iter().for_each(|page| check(page, &mut tally));
    tally.finish();
}

/// Shows that a check is not blind: it finds exactly one mistake in `source`, and says `why`.
#[track_caller]
fn assert_caught(check: fn(&Page, &mut Tally), source: &str, why: &str) {
    let mut tally = Tally::default();
    check(&Page::parse("README.md", source), &mut tally);
    assert!(matches!(&tally.mistakes[..], [only] if only.contains(why)), "{source}: {:?}", tally.mistakes);
}
