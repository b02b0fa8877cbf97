//! Matches the subcommands and flags of tools that have too many options to list.
//!
//! A phrase is words in order, such as `volume rm|prune`. A `*` at either end of a spelling stands for any
//! text, and `..` for any number of words. A word that follows an option may be its value, and is passed
//! over where it does not fit.

use crate::shell::{Word, listed};

/// No tool's subcommand lies further in, and the cap keeps matching cheap.
const MAX_WORDS: usize = 64;
const REHEARSALS: &str = "--help -help --dry-run --dryrun --dry -dry-run --pretend --what-if --validate-only";

struct Operand<'a> {
    text: &'a str,
    may_be_value: bool,
}

/// Whether the arguments start with any of the comma-separated phrases.
pub(super) fn starts(arguments: &[Word], phrases: &str) -> bool {
    let mut operands = Vec::new();
    let mut follows_option = false;
    for word in arguments.iter().take(MAX_WORDS) {
        let text = word.text.as_str();
        // `+nightly` picks a toolchain, and `@prod` a site.
        let is_option = text.starts_with(['-', '+', '@']);
        if !is_option {
            operands.push(Operand { text, may_be_value: follows_option || word.known_start().is_empty() });
        }
        follows_option = text.starts_with('-') && text != "--" && !text.contains('=');
    }
    phrases.split(',').any(|phrase| fits(&phrase.split_ascii_whitespace().collect::<Vec<_>>(), &operands))
}

fn fits(phrase: &[&str], operands: &[Operand]) -> bool {
    let Some((&wanted, later)) = phrase.split_first() else { return true };
    if wanted == ".." {
        return (0..=operands.len()).any(|skipped| fits(later, &operands[skipped..]));
    }
    let reach = operands.iter().take_while(|operand| operand.may_be_value).count() + 1;
    let is_wanted = |operand: &Operand| wanted.split('|').any(|spelling| spells(spelling, operand.text));
    let mut candidates = operands.iter().take(reach).enumerate();
    candidates.any(|(at, operand)| is_wanted(operand) && fits(later, &operands[at + 1..]))
}

fn spells(spelling: &str, text: &str) -> bool {
    match (spelling.strip_prefix('*'), spelling.strip_suffix('*')) {
        (Some(_), Some(_)) => text.contains(spelling.trim_matches('*')),
        (Some(end), None) => text.ends_with(end),
        (None, Some(start)) => text.starts_with(start),
        (None, None) => text == spelling,
    }
}

/// Whether any of these flags is on. A one-letter flag is also found in a cluster.
pub(super) fn flagged(arguments: &[Word], flags: &str) -> bool {
    arguments.iter().any(|word| {
        let (name, value) = word.text.split_once('=').unwrap_or((&word.text, ""));
        let cluster = name.strip_prefix('-').filter(|rest| rest.len() <= 4 && !rest.starts_with('-'));
        let is_given = |flag: &str| {
            flag == name
                || flag == word.text
                || flag.len() == 2 && cluster.is_some_and(|letters| letters.contains(&flag[1..]))
        };
        !listed("false none", value) && flags.split_ascii_whitespace().any(is_given)
    })
}

/// Whether it only prints help, or what it would do.
pub(super) fn rehearses(arguments: &[Word]) -> bool {
    flagged(arguments, REHEARSALS)
        || arguments.first().is_some_and(|word| word.text == "help")
        || arguments.last().is_some_and(|word| listed("-h help", &word.text))
}
