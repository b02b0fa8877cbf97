//! Tells which way a file's `if` and `case` go, where its arguments settle that.
//!
//! One script often serves `test` and `destroy` alike. What was typed gets no such benefit: every branch is taken.

use tree_sitter::Node;

use super::syntax::{children, text_of};
use super::{Word, walk::Walker};
use crate::find::matches;

impl Walker {
    /// A `while` loop is walked once, so what holds in that round may not in the next.
    fn may_decide(&self) -> bool {
        self.disk.line.is_some() && self.loops == 0
    }

    /// Whether a comparison of texts holds. `None` if that is not known, or it is any other command.
    pub(super) fn holds(&mut self, node: Node, source: &str) -> Option<bool> {
        if !self.may_decide() || node.kind() != "test_command" {
            return None;
        }
        let [_, expression, _] = children(node)[..] else { return None };
        match children(expression)[..] {
            [operator, operand] if expression.kind() == "unary_expression" => {
                let is_empty = self.plain(operand, source)?.is_empty();
                match text_of(operator, source) {
                    "-z" => Some(is_empty),
                    "-n" => Some(!is_empty),
                    _ => None,
                }
            }
            [left, operator, right] if expression.kind() == "binary_expression" => {
                let (left, right) = (self.plain(left, source)?, self.plain(right, source)?);
                match text_of(operator, source) {
                    _ if right.contains(['*', '?', '[', '(']) => None,
                    "=" | "==" => Some(left == right),
                    "!=" => Some(left != right),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// The value of a word that runs nothing.
    fn plain(&mut self, node: Node, source: &str) -> Option<String> {
        let text = text_of(node, source);
        if node.kind().ends_with("_expression") || text.contains(['`', '(', '@']) || text.contains("$*") {
            return None;
        }
        self.value(node, source).known().filter(|text| !text.contains('*')).map(str::to_owned)
    }

    /// The statements that an `if` or a `case` runs. `None` if any of its branches may be taken.
    pub(super) fn chosen<'tree>(&mut self, node: Node<'tree>, source: &str) -> Option<Vec<Node<'tree>>> {
        match node.kind() {
            _ if !self.may_decide() => None,
            "if_statement" => self.chosen_clause(node, source),
            "case_statement" => self.chosen_item(node, source),
            _ => None,
        }
    }

    fn chosen_clause<'tree>(&mut self, node: Node<'tree>, source: &str) -> Option<Vec<Node<'tree>>> {
        let is_clause = |child: &Node| matches!(child.kind(), "elif_clause" | "else_clause");
        for clause in [node].into_iter().chain(children(node).into_iter().filter(is_clause)) {
            let parts = children(clause);
            let then = parts.iter().position(|part| part.kind() == "then").unwrap_or(0);
            let named = |parts: &[Node<'tree>]| -> Vec<Node<'tree>> {
                parts.iter().copied().filter(|part| part.is_named() && !is_clause(part)).collect()
            };
            let is_taken = match named(&parts[..then])[..] {
                _ if clause.kind() == "else_clause" => true,
                [condition] => self.holds(condition, source)?,
                _ => return None,
            };
            if is_taken {
                return Some(named(&parts[then..]));
            }
        }
        Some(Vec::new())
    }

    fn chosen_item<'tree>(&mut self, node: Node<'tree>, source: &str) -> Option<Vec<Node<'tree>>> {
        let subject: Vec<char> = self.plain(node.child_by_field_name("value")?, source)?.chars().collect();
        for item in children(node).into_iter().filter(|child| child.kind() == "case_item") {
            let patterns: Vec<Node> = item.children_by_field_name("value", &mut item.walk()).collect();
            for pattern in patterns.iter().map(|pattern| text_of(*pattern, source).replace(['"', '\''], "")) {
                let is_plain =
                    !pattern.contains(['$', '`', '[', '(', '\\']) && Word::new(&pattern).known().is_some();
                if !is_plain || !self.spend(pattern.len() * subject.len()) {
                    return None;
                }
                if pattern.split('|').any(|it| matches(&it.trim().chars().collect::<Vec<_>>(), &subject)) {
                    let falls_through = text_of(item, source).trim_end().ends_with('&');
                    let body =
                        children(item).into_iter().filter(|it| it.is_named() && !patterns.contains(it));
                    return (!falls_through).then(|| body.collect());
                }
            }
        }
        Some(Vec::new())
    }

    /// A loop over a script's options does nothing when it was given none.
    pub(super) fn is_idle_loop(&self, node: Node, source: &str) -> bool {
        let condition = node.child_by_field_name("condition").map_or("", |it| text_of(it, source));
        let given =
            self.scope.get("@").filter(|_| self.may_decide() && text_of(node, source).starts_with("while"));
        let is_operand = |word: &Word| word.known().is_some_and(|text| !text.starts_with('-'));
        given.is_some_and(|given| {
            condition.contains("$#") && given.is_empty()
                || condition.starts_with("getopts ") && given.first().is_none_or(is_operand)
        })
    }
}
