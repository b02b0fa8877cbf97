//! Every kind of text that a model is sent, as it is sent. Read them in `prompts/snapshots`.

/// Compares `$shown` with `prompts/snapshots/$name.snap`.
macro_rules! snapshot {
    ($name:expr, $shown:expr) => {
        insta::with_settings!({ snapshot_path => "../snapshots", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!($name, $shown)
        })
    };
}

mod guards;
mod handoffs;
mod opening;
mod peers;
mod pull_requests;
mod steering;
mod tasks;
mod tools;
mod worktrees;

/// Each text under a line that says when it is sent.
fn listed<const N: usize>(texts: [(&str, crate::base::frame::Framed); N]) -> String {
    texts.map(|(when, text)| format!("## {when}\n{}\n", text.as_str())).join("\n")
}

fn id<Id: From<String>>(name: &str) -> Id {
    name.to_owned().into()
}
