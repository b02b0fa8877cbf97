//! Every kind of text that a model is sent, as it is sent. Read them in `prompts/snapshots`.

/// Compares `$shown` with `prompts/snapshots/$name.snap`.
#[allow(unused_macros)]
macro_rules! snapshot {
    ($name:expr, $shown:expr) => {
        insta::with_settings!({ snapshot_path => "../snapshots", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!($name, $shown)
        })
    };
}
