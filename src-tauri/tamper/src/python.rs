//! What keeps a Python test from running though it has a test's name.

use std::collections::HashMap;

use super::lex::{Language, Token, code, inside, mentions, statements};
use super::marks::{self, Definition, Mark};

/// The class that a test is in.
#[derive(Clone, Copy, Default)]
pub struct Class {
    /// Whether it derives from `TestCase`, to judge by the names of its bases, or its heir does.
    pub is_case: bool,
    pub is_collected: bool,
    is_async: bool,
    has_constructor: bool,
}

/// For each class that a collected class of the same file inherits from, that heir.
pub type Heirs<'a> = HashMap<&'a str, Class>;

pub fn heirs<'a>(file: &[Token<'a>]) -> Heirs<'a> {
    let mut heirs = Heirs::new();
    // A base is defined before its heirs.
    let all = statements(file, Language::Python).into_iter().rev();
    for found in all.filter_map(|it| marks::definition(it, Language::Python)) {
        let class = Class::of(&found, &heirs);
        if found.keyword == "class" && class.is_collected {
            for base in inside(found.head, 2) {
                if heirs.get(base.text).is_none_or(|heir| !heir.is_case) {
                    heirs.insert(base.text, class);
                }
            }
        }
    }
    heirs
}

impl Class {
    pub fn of(class: &Definition, heirs: &Heirs) -> Self {
        let has_base = |part| inside(class.head, 2).iter().any(|base| base.text.contains(part));
        let methods = statements(class.body, Language::Python);
        let heir = heirs.get(class.name).copied().unwrap_or_default();
        let is_case = heir.is_case || has_base("Test") || has_base("Base") || has_base("Case");
        // A mixin's heirs may be in another file.
        let is_named = class.name.starts_with("Test") || class.name.contains("Mixin");
        Self {
            is_case,
            is_collected: is_case || is_named || heir.is_collected,
            is_async: heir.is_async || has_base("Async"),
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
