//! Follows statements: lists, pipes, blocks, branches and loops.

use std::{path::PathBuf, rc::Rc};

use tree_sitter::{Node, Parser};

use super::scope::{Function, Scope};
use super::stages::{Link, Stage, stages};
use super::syntax::{self, children, text_of};
use super::{
    Folder, Limit, Line, MAX_DEPTH, Script, Word, git_settings::GitLine, on_disk::Disk, word::UNKNOWN,
};

/// Roughly bytes handled. The largest command fits several times over; a blow-up does not.
const ALLOWANCE: usize = 12 << 20;

pub(super) struct Walker {
    pub script: Script,
    pub scope: Scope,
    /// What has been printed to the present stdout.
    pub output: String,
    /// Each with the line that set it.
    pub traps: Vec<(String, Option<Line>)>,
    /// The functions being run, outermost first.
    pub calling: Vec<String>,
    /// What `local` has hidden, to be put back when its function returns.
    pub shadowed: Vec<(String, Vec<Word>)>,
    pub is_piped: bool,
    /// The starting folder and the top of its checkout.
    pub checkout: Option<(Folder, PathBuf)>,
    pub git_line: GitLine,
    pub disk: Disk,
    /// How many `while` loops are being walked.
    pub loops: usize,
    pub allowance: usize,
    /// The row of its file at which the text being walked starts. `None` for text that is not a file's own.
    first_row: Option<usize>,
    parser: Parser,
    depth: usize,
}

impl Walker {
    pub fn new(scope: Scope) -> Self {
        let mut parser = Parser::new();
        // Were the grammar refused, nothing would parse, and every command would be asked about.
        let _ = parser.set_language(&tree_sitter_bash::LANGUAGE.into());
        Self {
            script: Script::default(),
            scope,
            output: String::new(),
            traps: Vec::new(),
            calling: Vec::new(),
            shadowed: Vec::new(),
            is_piped: false,
            checkout: None,
            git_line: GitLine::default(),
            disk: Disk::default(),
            loops: 0,
            first_row: None,
            parser,
            depth: 0,
            allowance: ALLOWANCE,
        }
    }

    /// Whether reading may go on after this much more work.
    pub fn spend(&mut self, cost: usize) -> bool {
        self.allowance = self.allowance.saturating_sub(cost);
        if self.allowance == 0 {
            self.script.limit.get_or_insert(Limit::Work);
        }
        self.script.limit.is_none()
    }

    /// Every recursion passes through here, which is what bounds the stack.
    pub fn nested(&mut self, work: impl FnOnce(&mut Self)) {
        if self.depth >= MAX_DEPTH {
            self.script.limit.get_or_insert(Limit::Depth);
        }
        if self.spend(16 + self.scope.size()) {
            self.depth += 1;
            work(self);
            self.depth -= 1;
        }
    }

    pub fn in_subshell(&mut self, work: impl FnOnce(&mut Self)) {
        let outer = self.scope.clone();
        work(self);
        self.scope = outer;
    }

    pub fn capture(&mut self, work: impl FnOnce(&mut Self)) -> String {
        let outer = std::mem::take(&mut self.output);
        work(self);
        std::mem::replace(&mut self.output, outer)
    }

    pub fn set(&mut self, name: &str, words: Vec<Word>) {
        if self.spend(4 * self.scope.size()) {
            self.scope.set(name, words);
        }
    }

    /// Runs text as a shell of its own, whose traps fire at its end.
    pub fn run_shell(&mut self, text: &str) {
        self.run_shell_from(text, None);
    }

    pub fn run_shell_from(&mut self, text: &str, first_row: Option<usize>) {
        let outer = std::mem::take(&mut self.traps);
        self.run_text_from(text, first_row);
        for (trap, line) in std::mem::replace(&mut self.traps, outer) {
            self.disk.line = line;
            self.nested(|walker| walker.run_text(&trap));
        }
    }

    pub fn run_text(&mut self, text: &str) {
        self.run_text_from(text, None);
    }

    pub fn run_text_from(&mut self, text: &str, first_row: Option<usize>) {
        let outer = (std::mem::replace(&mut self.first_row, first_row), self.disk.line.clone());
        self.parse_and_run(text);
        (self.first_row, self.disk.line) = outer;
    }

    /// The line that a node of the present text starts on.
    fn line_of(&self, node: Node) -> Option<Line> {
        let line = self.disk.line.clone()?;
        Some(Line { row: self.first_row.map_or(line.row, |first| first + node.start_position().row), ..line })
    }

    fn parse_and_run(&mut self, text: &str) {
        let Some(tree) = self.parse(text) else { return };
        if tree.root_node().has_error() {
            let repaired = syntax::repair(text);
            if text.contains("<<")
                && let Some(tree) = self.parse(&repaired).filter(|tree| !tree.root_node().has_error())
            {
                return self.block(tree.root_node(), &repaired);
            }
            self.script.unreadable.push(text.to_owned());
        }
        self.block(tree.root_node(), text);
    }

    fn parse(&mut self, text: &str) -> Option<tree_sitter::Tree> {
        if !self.spend(256 + text.len()) {
            return None;
        }
        let tree = syntax::parse(&mut self.parser, text, &mut self.allowance);
        if tree.is_none() {
            self.script.limit.get_or_insert(Limit::Work);
        }
        tree
    }

    /// Runs the statements directly inside a node.
    pub fn block(&mut self, node: Node, source: &str) {
        for child in children(node).into_iter().filter(Node::is_named) {
            if is_backgrounded(child, source) {
                self.in_subshell(|walker| walker.statement(child, source));
            } else {
                self.statement(child, source);
            }
        }
    }

    fn statement(&mut self, node: Node, source: &str) {
        if !self.spend(16) {
            return;
        }
        let stages = stages(node);
        // What follows `cd x &&` runs only in x, but what follows the whole list may not.
        let mut unchecked = None;
        let mut skippable: Option<Scope> = None;
        // Whether the list has succeeded so far, where a test settles that. The stages leave out any `!`.
        let mut outcome = None;
        let is_plain = self.disk.line.is_some() && !text_of(node, source).contains("! ");
        let printed = self.output.len();
        for pipeline in stages.chunk_by(|_, next| next.link == Link::Pipe) {
            if let (Link::And, Some(false)) | (Link::Or, Some(true)) = (pipeline[0].link, outcome) {
                continue;
            }
            outcome = match pipeline {
                [Stage { body: Some(body), link, .. }]
                    if is_plain && (*link == Link::Start || outcome.is_some()) =>
                {
                    self.holds(*body, source)
                }
                _ => None,
            };
            match pipeline.first().map(|stage| stage.link) {
                Some(Link::Or) => {
                    let before = self.scope.clone();
                    self.pipeline(pipeline, source);
                    self.scope.merge(&before);
                    if pipeline.iter().filter_map(|stage| stage.body).any(|body| leaves(body, source)) {
                        (self.scope.folder.fallback, unchecked, skippable) = (None, None, None);
                    }
                    continue;
                }
                Some(Link::And) => unchecked = unchecked.or(self.scope.folder.fallback.take()),
                _ => {}
            }
            self.pipeline(pipeline, source);
            if pipeline.iter().filter_map(|stage| stage.body).any(|body| is_test(body, source)) {
                skippable.get_or_insert_with(|| self.scope.clone());
            }
        }
        if skippable.is_some() || stages.iter().any(|stage| stage.link == Link::Or) {
            self.doubt_output(printed);
        }
        if let Some(before) = skippable {
            self.scope.merge(&before);
        }
        if unchecked.is_some() && unchecked != self.scope.folder.path {
            self.scope.folder.fallback = unchecked;
        }
    }

    /// In a file, what a branch may or may not have printed must not settle a later condition.
    fn doubt_output(&mut self, from: usize) {
        if self.disk.line.is_some() && self.output.len() > from {
            self.output.insert(from, UNKNOWN);
        }
    }

    fn pipeline(&mut self, stages: &[Stage], source: &str) {
        if let [only] = stages {
            return self.stage(only, source);
        }
        let was_piped = std::mem::replace(&mut self.is_piped, true);
        let mut printed: Option<String> = None;
        for stage in stages {
            let outer = self.scope.clone();
            if let Some(text) = printed.take() {
                self.scope.stdin = Some(Rc::new(Word::new(text)));
            }
            printed = Some(self.capture(|walker| walker.stage(stage, source)));
            self.scope = outer;
        }
        self.output.push_str(&printed.unwrap_or_default());
        self.is_piped = was_piped;
    }

    fn stage(&mut self, stage: &Stage, source: &str) {
        if let Some(node) = stage.body.or(stage.redirects.first().copied()) {
            self.disk.line = self.line_of(node);
        }
        match stage.body {
            Some(body) if body.kind() != "command" => {
                let stdin = self.scope.stdin.clone();
                if !stage.redirects.is_empty() {
                    self.scope.stdin = self.block_redirects(&stage.redirects, source);
                }
                self.compound(body, source);
                self.scope.stdin = stdin;
            }
            body => self.simple_command(body, &stage.redirects, source),
        }
    }

    fn compound(&mut self, node: Node, source: &str) {
        match node.kind() {
            "variable_assignment" => self.assign(node, source),
            "variable_assignments" | "do_group" => self.block(node, source),
            "declaration_command" | "unset_command" => self.declare(node, source),
            "function_definition" => self.define(node, source),
            "subshell" => self.nested(|walker| walker.in_subshell(|walker| walker.block(node, source))),
            "compound_statement" | "ERROR" => self.nested(|walker| walker.block(node, source)),
            "for_statement" => self.nested(|walker| walker.for_loop(node, source)),
            "while_statement" if self.is_idle_loop(node, source) => {}
            "while_statement" | "c_style_for_statement" => {
                self.loops += 1;
                self.nested(|walker| walker.branch(node, source));
                self.loops -= 1;
            }
            "if_statement" | "case_statement" => self.nested(|walker| match walker.chosen(node, source) {
                Some(body) => body.into_iter().for_each(|child| walker.statement(child, source)),
                None => walker.branch(node, source),
            }),
            "elif_clause" | "else_clause" | "case_item" => self.branch(node, source),
            _ => self.substitutions_in(node, source),
        }
    }

    fn branch(&mut self, node: Node, source: &str) {
        let (before, printed) = (self.scope.clone(), self.output.len());
        for child in children(node).into_iter().filter(Node::is_named) {
            if matches!(child.kind(), "elif_clause" | "else_clause") {
                self.scope.merge(&before);
            }
            self.statement(child, source);
        }
        self.doubt_output(printed);
        self.spend(self.scope.size());
        self.scope.merge(&before);
    }

    fn for_loop(&mut self, node: Node, source: &str) {
        let (Some(name), Some(body)) =
            (node.child_by_field_name("variable"), node.child_by_field_name("body"))
        else {
            return;
        };
        let listed: Vec<Node> = node.children_by_field_name("value", &mut node.walk()).collect();
        let values = if listed.is_empty() {
            self.scope.get("@").unwrap_or_else(|| vec![Word::unknown()])
        } else {
            self.words(&listed, source)
        };
        for value in values {
            if !self.spend(body.byte_range().len()) {
                return;
            }
            self.set(text_of(name, source), vec![value]);
            self.block(body, source);
        }
    }

    fn define(&mut self, node: Node, source: &str) {
        if let (Some(name), Some(body)) = (node.child_by_field_name("name"), node.child_by_field_name("body"))
            && self.spend(16 * self.scope.size())
        {
            let line = self.line_of(body);
            let body = syntax::between(source, body.start_byte(), node.end_byte()).to_owned();
            Rc::make_mut(&mut self.scope.functions)
                .insert(text_of(name, source).to_owned(), Rc::new(Function { body, line }));
        }
    }
}

fn is_backgrounded(node: Node, source: &str) -> bool {
    let after = syntax::between(source, node.end_byte(), source.len()).trim_start_matches([' ', '\t']);
    after.starts_with('&') && !after.starts_with("&&")
}

fn is_test(node: Node, source: &str) -> bool {
    node.kind() == "test_command" || text_of(node, source).starts_with("test ")
}

/// Whether this is the `exit` of `cd x || exit`, alone or in a block.
fn leaves(node: Node, source: &str) -> bool {
    let mut words = text_of(node, source).split(|letter: char| !letter.is_ascii_alphabetic());
    words.any(|word| matches!(word, "exit" | "return" | "continue" | "break"))
}
