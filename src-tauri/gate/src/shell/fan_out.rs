//! Follows `xargs` and `parallel`, which run a command for the items that they are given.

use super::word::join;
use super::{Command, Options, Word, escapes::unescape, listed, walk::Walker};

const XARGS_VALUED: &str = "-a --arg-file -d --delimiter -E -e? -I -i? -J -L -l? -n --max-args -P --max-procs -R -S -s \
    --max-chars --process-slot-var";
const PARALLEL_VALUED: &str = "-a --arg-file -C --colsep -d --delimiter -E -I -j --jobs -L -n --max-args -N -P \
    --max-procs -S --sshlogin -s --max-chars --basefile --block --delay --env --halt --header --joblog --load --memfree \
    --nice --results --retries --return --sshloginfile --slf --timeout --tmpdir --wd --workdir";
/// Any other long option may take a value.
const PARALLEL_FLAGS: &str = "-- --bar --eta --group --keep-order --lb --line-buffer --no-notice --null --progress --quote \
    --tag --ungroup --verbose --will-cite --xargs";

impl Walker {
    pub(super) fn xargs(&mut self, command: &Command) {
        let options = Options::leading(command.arguments(), XARGS_VALUED);
        let placeholder = options.value("-I -i -J --replace").map(|word| word.text.as_str());
        let placeholder = placeholder.or(options.has("-i --replace").then_some("{}"));
        let by_line = placeholder.is_some() && !options.has("-J");
        let items = self.items(&options, |line| {
            let words = shlex::split(&line.replace('#', "\\#"))?;
            Some(if by_line && !words.is_empty() { vec![words.join(" ")] } else { words })
        });
        if placeholder.is_none() && options.value("-n --max-args").is_some_and(|it| it.text == "1") {
            return items.chunks(1).for_each(|item| self.start_with(&options.operands, None, item));
        }
        self.start_with(&options.operands, placeholder, &items);
    }

    pub(super) fn parallel(&mut self, command: &Command) {
        let arguments = command.arguments();
        let options = Options::leading(arguments, PARALLEL_VALUED);
        if options.has("--dry-run --dryrun --help --version") {
            return;
        }
        let mut groups = options.operands.split(|word| word.text.starts_with(":::"));
        let template = groups.next().unwrap_or_default();
        let marks = options.operands.iter().filter(|word| word.text.starts_with(":::"));
        // Four colons name files of items.
        let given = |(group, mark): (&[Word], &Word)| {
            if mark.text.starts_with("::::") { vec![Word::unknown()] } else { group.to_vec() }
        };
        let mut sources: Vec<Vec<Word>> = groups.zip(marks).map(given).collect();
        if sources.is_empty() {
            sources.push(self.items(&options, |line| Some(vec![line.to_owned()])));
        }
        if options.has("-S --sshlogin --sshloginfile --slf") {
            self.scope = self.scope.on_another_host();
        } else if let Some(folder) = options.value("--wd --workdir") {
            self.scope.folder = self.scope.folder.enter(folder);
        }
        let last_option =
            arguments[..arguments.len() - options.operands.len()].last().map_or("", |it| &it.text);
        let may_be_value = last_option.starts_with("--")
            && !last_option.contains('=')
            && !listed(PARALLEL_FLAGS, last_option);
        let placeholder = options.value("-I").map(|word| word.text.as_str()).filter(|it| !it.is_empty());
        for template in [Some(template), template.get(1..).filter(|_| may_be_value)].into_iter().flatten() {
            let quoted = |word: &Word| Word::new(shlex::try_quote(&word.text).unwrap_or_default());
            let script = if options.has("-q --quote") {
                join(&template.iter().map(quoted).collect::<Vec<_>>())
            } else {
                join(template)
            };
            self.run_combinations(&script.replace(placeholder.unwrap_or("{}"), "{}"), &sources);
        }
    }

    /// Runs the script once for each way to take one item from every source.
    fn run_combinations(&mut self, script: &str, sources: &[Vec<Word>]) {
        let count = sources.iter().fold(1_usize, |count, items| count.saturating_mul(items.len()));
        for mut rest in 0..count {
            let mut row = Vec::new();
            for items in sources {
                row.push(items[rest % items.len()].clone());
                rest /= items.len();
            }
            let size: usize = row.iter().map(Word::cost).sum();
            if !self.spend(size.saturating_mul(1 + script.matches('{').count())) {
                return;
            }
            self.child_shell(&filled(script, &row), &[]);
        }
    }

    /// What stdin holds. Unless an option names a separator, `split` takes each line apart.
    fn items(&mut self, options: &Options, split: impl Fn(&str) -> Option<Vec<String>>) -> Vec<Word> {
        let stdin = self.scope.stdin.take().filter(|_| !options.has("-a --arg-file"));
        let separator = options.value("-d --delimiter").map(|word| unescape(&word.text));
        let separator = separator.or(options.has("-0 --null").then(|| "\0".to_owned()));
        let texts =
            stdin.filter(|stdin| self.spend(8 * stdin.text.len())).and_then(|stdin| match &separator {
                Some(separator) => {
                    Some(stdin.text.split(separator).map(|it| it.trim_end_matches('\n').into()).collect())
                }
                None => stdin.text.lines().map(split).collect::<Option<Vec<_>>>().map(|lines| lines.concat()),
            });
        // Wildcards that reach here were printed by `echo *`, for which the shell had expanded them.
        let item = |text: String| Word { pattern: text.contains(['*', '?']).then(|| text.clone()), text };
        match texts {
            Some(texts) => texts.into_iter().filter(|text| !text.is_empty()).map(item).collect(),
            None => vec![Word::unknown()],
        }
    }

    pub(super) fn start_with(&mut self, template: &[Word], placeholder: Option<&str>, items: &[Word]) {
        let Some(placeholder) = placeholder.filter(|text| !text.is_empty()) else {
            let echo = [Word::new("echo")];
            return self.start(&[if template.is_empty() { &echo } else { template }, items].concat());
        };
        let size: usize = template.iter().map(|word| word.text.len()).sum();
        for item in items {
            if !self.spend(size.saturating_mul(item.text.len())) {
                return;
            }
            let fill = |word: &Word| match word.text.replace(placeholder, &item.text) {
                text if text == word.text => word.clone(),
                text => Word { pattern: item.pattern.as_ref().map(|_| text.clone()), text },
            };
            self.start(&template.iter().map(fill).collect::<Vec<_>>());
        }
    }
}

/// Puts one item from each source in place of `{}`, `{2}` and the like, or else at the end.
fn filled(script: &str, row: &[Word]) -> String {
    let (mut text, mut rest, mut is_placed) = (String::new(), script, false);
    while let Some((before, after)) = rest.split_once('{') {
        let (inside, after_mark) =
            after.split_at(after.find(|it: char| !"0123456789./#%".contains(it)).unwrap_or(0));
        text.push_str(before);
        let Some(after_mark) = after_mark.strip_prefix('}').filter(|_| !before.ends_with('$')) else {
            text.push('{');
            rest = after;
            continue;
        };
        let numbered = inside.parse::<usize>().ok().and_then(|at| row.get(at.checked_sub(1)?));
        text +=
            &if inside.is_empty() { join(row) } else { numbered.cloned().unwrap_or_else(Word::unknown).text };
        (rest, is_placed) = (after_mark, true);
    }
    if is_placed { text + rest } else { format!("{script} {}", join(row)) }
}
