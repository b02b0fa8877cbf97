//! What keeps a Python test from running though it has a test's name.

use super::lex::{Language, Token, code, inside, mentions, statements};
use super::marks::{Definition, Mark};

/// The class that a test is in.
#[derive(Clone, Copy, Default)]
pub struct Class {
    /// Whether it derives from `TestCase`, to judge by the names of its bases.
    pub is_case: bool,
    is_async: bool,
    has_constructor: bool,
}

impl Class {
    pub fn of(class: &Definition) -> Self {
        let has_base = |part| inside(class.head, 2).iter().any(|base| base.text.contains(part));
        let methods = statements(class.body, Language::Python);
        Self {
            is_case: has_base("Test") || has_base("Base") || has_base("Case"),
            is_async: has_base("Async"),
            has_constructor: methods.iter().any(|method| code(method, 1) == "__init__"),
        }
    }
}

/// The mark of a test whose body the runner never enters.
pub fn inert(test: &[Token], body: &[Token], decorators: &[&[Token]], class: Class) -> Option<Mark> {
    let has_loop =
        class.is_async || decorators.iter().any(|it| mentions(it, "asyncio anyio trio async_test gen_test"));
    let own = statements(body, Language::Python).into_iter().filter(|it| !mentions(it, "def"));
    if test[0].among("async") && !has_loop {
        // pytest can be set to await every test. unittest never does.
        let what = "is async, and may never be awaited";
        Some(if class.is_case { Mark::never(what, test) } else { Mark::new(what, test) })
    } else if own.flatten().any(|token| token.among("yield")) {
        Some(Mark::never("is a generator, so its body does not run", test))
    } else if class.has_constructor && !class.is_case {
        Some(Mark::never("is in a class with a constructor, which pytest does not collect", test))
    } else {
        None
    }
}
