//! The names that a statement puts a stand-in behind.

use super::lex::{Kind, Token, among, code, inside, mentions, split};

const GIVES_A_RESULT: &str =
    "mockReturnValue mockReturnValueOnce mockImplementation mockResolvedValue returns resolves callsFake";

/// The name that the call or the assignment at `at` replaces.
pub fn replaced<'a>(tokens: &[Token<'a>], at: usize) -> Option<&'a str> {
    let (word, next) = (code(tokens, at), code(tokens, at + 1));
    let back = |steps| code(tokens, at.wrapping_sub(steps));
    if next == "=" {
        let value = tokens.get(at + 2..).unwrap_or_default();
        let is_made_here = among(code(value, 0), "lambda function func")
            || code(value, 0) == "(" && code(value, value[0].span + 1) == "=>"
            || mentions(&value[..value.len().min(3)], "Mock MagicMock fn");
        let is_assigned = at == 0 || back(1) == "." && !among(back(2), "self this");
        return (is_made_here && is_assigned).then_some(word);
    }
    let arguments = if next == "(" { split(inside(tokens, at + 1), ",") } else { return None };
    let replaces = match word {
        "patch" | "setattr" => true,
        "object" => back(2) == "patch",
        "method" | "replace" => among(back(2), "mock sinon") && arguments.len() > 2,
        "spyOn" | "stub" => mentions(tokens, GIVES_A_RESULT),
        _ => false,
    };
    let named = arguments.iter().take(2).find(|it| it[0].kind == Kind::Text)?;
    named[0].text.rsplit('.').next().filter(|_| replaces && !mentions(tokens, "wraps"))
}
