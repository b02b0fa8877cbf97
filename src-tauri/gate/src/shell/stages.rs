//! The commands of a list or pipeline, each with its redirects.

use tree_sitter::Node;

use super::syntax::children;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Link {
    Start,
    And,
    Or,
    Pipe,
}

pub(super) struct Stage<'tree> {
    /// How it is joined to the stage before.
    pub link: Link,
    pub body: Option<Node<'tree>>,
    pub redirects: Vec<Node<'tree>>,
}

/// Flattens a list or pipeline into the order of its text.
///
/// The grammar nests a list as deep as it is long, hangs a redirect on the whole list instead of its last
/// command, and puts what follows a here-document's opener inside that redirect.
pub(super) fn stages(node: Node<'_>) -> Vec<Stage<'_>> {
    let mut stages: Vec<Stage> = Vec::new();
    let mut link = Some(Link::Start);
    let mut pending = vec![node];
    while let Some(node) = pending.pop() {
        match node.kind() {
            "list" | "pipeline" | "redirected_statement" | "negated_command" => {
                pending.extend(children(node).into_iter().rev());
            }
            "&&" => link = Some(Link::And),
            "||" => link = Some(Link::Or),
            "|" | "|&" => link = Some(Link::Pipe),
            "!" | "comment" => {}
            "file_redirect" | "heredoc_redirect" | "herestring_redirect" => {
                if let Some(link) = link.take() {
                    stages.push(Stage { link, body: None, redirects: Vec::new() });
                }
                if let Some(stage) = stages.last_mut() {
                    stage.redirects.push(node);
                }
                if node.kind() == "heredoc_redirect" {
                    let right = node.child_by_field_name("right");
                    let follows = |child: &Node| {
                        matches!(child.kind(), "pipeline" | "&&" | "||" | "file_redirect")
                            || Some(*child) == right
                    };
                    pending.extend(children(node).into_iter().rev().filter(follows));
                }
            }
            _ => stages.push(Stage {
                link: link.take().unwrap_or(Link::Start),
                body: Some(node),
                redirects: Vec::new(),
            }),
        }
    }
    stages
}
