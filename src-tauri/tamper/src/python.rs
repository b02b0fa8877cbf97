//! What keeps a Python test from running though it has a test's name.

use std::collections::HashMap;

use super::lex::{Language, Token, code, inside, mentions, statements};
use super::marks::{self, Definition, Mark};

/// The class that a test is in.
#[derive(Clone, Copy, Default)]
pub struct Class {
    /// Whether it, or an heir in its file, derives from `TestCase`.
    pub is_case: bool,
    pub is_collected: bool,
    is_async: bool,
    has_constructor: bool,
}

/// A file's top-level classes, by name.
pub type Classes<'a> = HashMap<&'a str, Class>;

pub fn classes<'a>(file: &[Token<'a>]) -> Classes<'a> {
    let all = statements(file, Language::Python).into_iter();
    let defined = all.filter_map(|it| marks::definition(it, Language::Python));
    let found: Vec<Definition> = defined.filter(|it| it.keyword == "class").collect();
    let mut classes = Classes::new();
    for class in &found {
        classes.insert(class.name, Class::of(class, &classes));
    }
    // A class's tests also run in its heirs, which are defined after it.
    for class in found.iter().rev() {
        let heir = classes[class.name];
        for name in inside(class.head, 2) {
            if let Some(base) = classes.get_mut(name.text) {
                base.is_case |= heir.is_case;
                base.is_collected |= heir.is_collected;
                base.is_async |= heir.is_async;
            }
        }
    }
    classes
}

impl Class {
    /// A base that is not among `known` is judged by its name.
    pub fn of(class: &Definition, known: &Classes) -> Self {
        let bases = inside(class.head, 2);
        let is_case = bases.iter().any(|base| match known.get(base.text) {
            Some(base) => base.is_case,
            None => ["Test", "Base", "Case"].iter().any(|part| base.text.contains(part)),
        });
        let methods = statements(class.body, Language::Python);
        Self {
            is_case,
            // A mixin's heirs may be in another file.
            is_collected: is_case || class.name.starts_with("Test") || class.name.contains("Mixin"),
            is_async: bases.iter().any(|base| base.text.contains("Async")),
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
