//! Several tasks, written as a Markdown list.

use super::TaskDraft;
use crate::base::{limits, text};
use crate::{Code, Error, Result};

/// How many tasks can be added together.
pub const MOST: usize = 50;
const BULLETS: [char; 9] = ['-', '*', '+', '•', '◦', '▪', '‣', '–', '—'];
const BOXES: [(&str, bool); 6] =
    [("[ ]", false), ("[]", false), ("☐", false), ("[x]", true), ("[X]", true), ("☑", true)];
const FENCES: [&str; 2] = ["```", "~~~"];

/// The start of an item, at any depth.
struct Start<'a> {
    /// As it is written before the item.
    number: Option<usize>,
    is_ticked: bool,
    text: &'a str,
}

struct Item {
    line: usize,
    indent: usize,
    number: Option<usize>,
    is_ticked: bool,
    text: String,
    nested: Vec<String>,
}

/// Whether text that could be TOML or Markdown begins as a list does.
pub fn is_list(source: &str) -> bool {
    let source = text::as_typed(source);
    source.lines().map(str::trim).find(|line| !is_layout(line)).and_then(start).is_some()
}

/// A draft for each item that is not ticked, with `shared` for what the item does not say. One depends on another by
/// its place among them, from 1. `name` names the list in an error.
pub fn drafts(name: &str, source: &str, shared: &TaskDraft) -> Result<Vec<TaskDraft>> {
    limits::within(name, source.len(), limits::TASK)?;
    let mut items = items(name, &text::as_typed(source))?;
    items.retain(|item| !item.text.is_empty() || !item.nested.is_empty());
    let drafts = items.iter().enumerate().filter(|(_, item)| !item.is_ticked).map(|(at, item)| {
        let (outcome, mut after) = without_order(&item.text);
        if outcome.is_empty() {
            return Err(mistake(
                name,
                item.line,
                "the item says nothing",
                "Say what is true when it is done.",
            ));
        }
        let mut draft = TaskDraft { title: String::new(), outcome, ..shared.clone() };
        for line in &item.nested {
            if let Some(more) = order(line) {
                after.extend(more);
            } else if let Some(paths) = labelled(line, "scope") {
                draft.scope = vec![paths.replace('`', "")];
            } else if let Some(command) = labelled(line, "verifier") {
                let bare = command.strip_prefix('`').and_then(|it| it.strip_suffix('`'));
                draft.verifier = bare.unwrap_or(command).to_owned();
            } else {
                draft.acceptance.push(line.clone());
            }
        }
        for word in after {
            let parent = place(&items, at, &word).map_err(|why| {
                mistake(name, item.line, &why, "Give the number of another item, or a task's id such as T-3.")
            })?;
            draft.depends_on.extend(parent);
        }
        Ok(draft)
    });
    let drafts: Vec<TaskDraft> = drafts.collect::<Result<_>>()?;
    if drafts.is_empty() {
        return Err(Code::Invalid.because(
            format!("{name} holds no task that is still to do."),
            "Start a line with \"- \" for each task. A ticked item is left out.",
        ));
    }
    Ok(drafts)
}

fn items(name: &str, source: &str) -> Result<Vec<Item>> {
    let mut items: Vec<Item> = Vec::new();
    // `fence` is the indent of the block of code that is open, and the line that opened it.
    let (mut is_apart, mut is_in_list, mut fence) = (false, false, None);
    for (line, whole) in (1..).zip(source.lines()) {
        let text = whole.trim();
        // It would hide an item's mark, and the item would pass for more of the one before.
        if text.starts_with(text::is_unseen) {
            return Err(mistake(name, line, "it starts with an invisible character", "Take that out."));
        }
        let margin = whole.chars().take_while(|it| it.is_whitespace());
        let indent: usize = margin.map(|it| if it == '\t' { 4 } else { 1 }).sum();
        let is_fence = FENCES.iter().any(|it| text.starts_with(it) && text.matches(it).count() == 1);
        let open = items.last_mut().filter(|_| is_in_list);
        let is_beneath = open.as_ref().is_some_and(|item| indent > item.indent + 1);
        match (open, start(text), fence) {
            (Some(item), _, Some((depth, _))) => {
                item.add("\n", &format!("{}{text}", " ".repeat(indent.saturating_sub(depth))));
                fence = fence.filter(|_| !is_fence);
            }
            _ if text.is_empty() => {}
            _ if is_layout(text) => is_in_list &= is_beneath,
            (Some(item), Some(start), _) if is_beneath => item.nested.push(start.text.to_owned()),
            (_, Some(Start { number, is_ticked, text }), _) => {
                items.push(Item {
                    line,
                    indent,
                    number,
                    is_ticked,
                    text: text.to_owned(),
                    nested: Vec::new(),
                });
                is_in_list = true;
            }
            (Some(item), ..) if is_beneath || !is_apart => {
                let follows_code = FENCES.iter().any(|it| item.last().ends_with(it));
                item.add(if is_apart || is_fence || follows_code { "\n" } else { " " }, text);
                fence = is_fence.then_some((indent, line));
            }
            // It leads in to the list, as "For today:" does.
            _ if text.trim_end_matches(['*', '_']).ends_with(':') => is_in_list = false,
            _ => {
                return Err(mistake(
                    name,
                    line,
                    &format!("\"{}\" is no part of an item", text::clip(&text::one_line(text), 60)),
                    "Start it with \"- \" to make it a task, indent it under one, or start it with \"# \" to leave it out.",
                ));
            }
        }
        is_apart = text.is_empty();
    }
    match fence {
        Some((_, line)) => {
            Err(mistake(name, line, "this block of code never ends", "Close it as it was opened."))
        }
        None => Ok(items),
    }
}

impl Item {
    fn last(&mut self) -> &mut String {
        self.nested.last_mut().unwrap_or(&mut self.text)
    }

    fn add(&mut self, joint: &str, more: &str) {
        let last = self.last();
        *last = if last.is_empty() { more.to_owned() } else { format!("{last}{joint}{more}") };
    }
}

/// A blank line, a heading, a rule or a comment.
fn is_layout(line: &str) -> bool {
    let marks: Vec<char> = line.chars().filter(|it| !it.is_whitespace()).collect();
    let is_rule =
        marks.len() >= 3 && ['-', '*', '_', '='].iter().any(|mark| marks.iter().all(|it| it == mark));
    let is_heading = line.starts_with('#') && ends_word(line.trim_start_matches('#'));
    line.is_empty() || is_rule || is_heading || line.starts_with("<!--") && line.ends_with("-->")
}

fn ends_word(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with(char::is_whitespace)
}

fn start(line: &str) -> Option<Start<'_>> {
    let (digits, rest) = line.split_at(line.find(|it: char| !it.is_ascii_digit()).unwrap_or(line.len()));
    let marked = match digits.len() {
        0 => rest.strip_prefix(BULLETS),
        // A wrapped line may well start with a year.
        1..=3 => rest.strip_prefix(['.', ')']),
        _ => None,
    };
    let marked = marked.filter(|rest| ends_word(rest));
    let text = marked.unwrap_or(line).trim_start();
    let ticked = |(mark, is_ticked): &(&str, bool)| Some((text.strip_prefix(mark)?, *is_ticked));
    let boxed = BOXES.iter().filter_map(ticked).find(|(rest, _)| ends_word(rest));
    let (text, is_ticked) = boxed.or(marked.map(|_| (text, false)))?;
    Some(Start { number: digits.parse().ok(), is_ticked, text: text.trim_start() })
}

fn labelled<'a>(line: &'a str, label: &str) -> Option<&'a str> {
    let (word, value) = line.split_once(':')?;
    word.trim().eq_ignore_ascii_case(label).then(|| value.trim())
}

/// Takes each "(after 1, 2)" out of an item, and gives what they name.
fn without_order(text: &str) -> (String, Vec<String>) {
    let (mut kept, mut after, mut rest) = (String::new(), Vec::new(), text);
    while let Some((before, inside)) = rest.split_once('(') {
        match inside.split_once(')').and_then(|(words, beyond)| Some((order(words)?, beyond))) {
            Some((words, beyond)) => {
                kept += before.trim_end();
                after.extend(words);
                rest = beyond;
            }
            None => {
                kept += before;
                kept.push('(');
                rest = inside;
            }
        }
    }
    ((kept + rest).trim().to_owned(), after)
}

/// What "after 1 and T-3" names. `None` for anything else, such as "after 2 retries".
fn order(words: &str) -> Option<Vec<String>> {
    let words = words.trim().trim_end_matches('.').to_lowercase();
    let rest = ["after", "depends on", "depends_on"].iter().find_map(|lead| words.strip_prefix(lead))?;
    let words = rest.split(|it: char| it.is_whitespace() || ",:#&".contains(it));
    let named: Vec<&str> = words.filter(|word| !["", "and", "the", "task", "tasks"].contains(word)).collect();
    let is_name = |word: &&str| *word == "previous" || word.trim_start_matches("t-").parse::<usize>().is_ok();
    (!named.is_empty() && named.iter().all(is_name)).then(|| named.into_iter().map(String::from).collect())
}

/// What the item at `own` is to depend on: a stored task's id, or a place among the items that are to do. A ticked item
/// needs no waiting for.
fn place(items: &[Item], own: usize, word: &str) -> std::result::Result<Option<String>, String> {
    let at = match word.parse::<usize>() {
        Ok(number) => numbered(items, number)?,
        Err(_) if word == "previous" => own.checked_sub(1).ok_or("no item comes before this one")?,
        Err(_) => return Ok(Some(word.to_owned())),
    };
    if at == own {
        return Err("the item comes after itself".to_owned());
    }
    Ok((!items[at].is_ticked).then(|| items[..=at].iter().filter(|it| !it.is_ticked).count().to_string()))
}

/// By the number that is written before it. Where all have the same or none, Markdown counts them from the top.
fn numbered(items: &[Item], number: usize) -> std::result::Result<usize, String> {
    let is_counted = items.iter().all(|it| it.number == items[0].number);
    let is_it = |at: &usize| if is_counted { at + 1 == number } else { items[*at].number == Some(number) };
    match (0..items.len()).filter(is_it).collect::<Vec<_>>()[..] {
        [at] => Ok(at),
        [] => Err(format!("there is no item {number}")),
        _ => Err(format!("several items have the number {number}")),
    }
}

fn mistake(name: &str, line: usize, why: &str, hint: &str) -> Error {
    Code::Invalid.because(format!("{name}, line {line}: {why}."), format!("{hint} No task was added."))
}

#[cfg(test)]
mod tests {
    use super::{TaskDraft, drafts, is_list};

    /// Each task as `outcome|acceptance|dependencies`.
    fn read(source: &str) -> Vec<String> {
        let line = |it: &TaskDraft| {
            format!("{}|{}|{}", it.outcome, it.acceptance.join(";"), it.depends_on.join(";"))
        };
        drafts("list", source, &TaskDraft::default()).unwrap().iter().map(line).collect()
    }

    #[test]
    fn a_list_reads_the_same_however_it_is_marked() {
        for source in [
            "- Add tax to totals\n  - Half up\n- Show it (after 1)",
            "\u{feff}# Today\r\n\r\n1. Add tax\r\n   to totals\r\n\t* Half\r\n\t  up\r\n\r\n\r\n2) Show it (After #1)\r\n",
            "For today:\n\n  * [ ] Add tax\nto totals\n     - [x] Half up\n\n---\n  *\u{a0}[ ] Show it\n    - after: previous\n- \n",
            "[ ] Add tax to totals\n    1. Half up\n<!-- later -->\n• (depends on task 1) Show it",
            "1. Add tax to totals\n   - Half up\n1. Show it (after 1)",
            " 8. [x] Done\n 9. Add tax to totals\n    - Half up\n10. Show it (after 8 and 9)",
        ] {
            assert_eq!(read(source), ["Add tax to totals|Half up|", "Show it||1"], "{source}");
        }
    }

    #[test]
    fn words_that_only_look_like_marks_are_kept() {
        assert_eq!(
            read("- Give up (after 2 retries), as in\n  2024. See #3"),
            ["Give up (after 2 retries), as in 2024. See #3||"]
        );
        assert_eq!(read("- [x](a.md) loads\n  -1 too (after T-3)."), ["[x](a.md) loads -1 too.||t-3"]);
        assert_eq!(
            read("- Parse\n  ```\n  # a\n  - b\n\n    c\n  ```\n  whole"),
            ["Parse\n```\n# a\n- b\n\n  c\n```\nwhole||"]
        );
    }

    #[test]
    fn an_item_can_have_its_own_scope_and_verifier() {
        let shared = TaskDraft { verifier: "make".into(), ..TaskDraft::default() };
        let both =
            drafts("list", "- One\n  - Scope: `a`, `b`\n  - verifier: `make a`\n- Two", &shared).unwrap();
        assert_eq!([&both[0].scope[0], &both[0].verifier, &both[1].verifier], ["a, b", "make a", "make"]);
        assert!(both[0].acceptance.is_empty());
    }

    #[test]
    fn what_cannot_be_read_is_refused_with_its_line() {
        for (source, why) in [
            ("- One\n\nAnd two", "line 3: \"And two\" is no part of an item"),
            ("- One (after 3)\n- Two", "line 1: there is no item 3"),
            ("- One\n\u{200b}- Two", "line 2: it starts with an invisible character"),
            ("- One (after previous)", "no item comes before"),
            ("- One\n- Two (after 2)", "line 2: the item comes after itself"),
            ("1. A\n2. B\n# More\n1. C\n2. D (after 1)", "line 5: several items have the number 1"),
            ("- One\n  ```\n- Two", "line 2: this block of code never ends"),
            ("-\n  - Half up", "line 1: the item says nothing"),
            ("# Today\n- [x] Done", "no task that is still to do"),
        ] {
            let message = drafts("list", source, &TaskDraft::default()).unwrap_err().message;
            assert!(message.contains(why), "{message}");
        }
    }

    #[test]
    fn a_task_file_is_not_taken_for_a_list() {
        assert!(is_list("\u{feff}# Today\n\n- One"));
        assert!(!is_list("# A task\noutcome = \"\"\"\n- One\n\"\"\"") && !is_list("[model]") && !is_list(""));
    }
}
