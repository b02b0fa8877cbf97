//! What an assertion claims, in a form that is the same however it is spelled or laid out.

use std::collections::HashMap;

use super::lex::{Kind, Token, among, code, inside, mentions, outer, split};

const EQUAL: &str = "assert_eq assertEqual assertEquals assertListEqual assertDictEqual assertIs equal equals eql \
    strictEqual deepEqual deepStrictEqual toBe toEqual toStrictEqual Equal is";
const TRUE: &str = "assert assertTrue ok True toBeTruthy toBeDefined assertIsNotNone";
/// Assertions whose arguments after the first are only a message.
const UNARY: &str = "assertFalse assertIsNone False NoError Error Nil NotNil";
const BINARY: &str = "assert_ne assertNotEqual assertIn assertNotIn notEqual notStrictEqual NotEqual";
/// Bounds what one assertion, or one variable in it, can cost.
const LONGEST: usize = 2000;

pub type Bindings<'t, 'a> = HashMap<&'a str, &'t [Token<'a>]>;

pub struct Claim<'t, 'a> {
    /// `==`, `true`, `row` for a case in a table, or the assertion's own name.
    pub relation: &'a str,
    pub operands: Vec<&'t [Token<'a>]>,
}

/// The assertion that starts at `at`, if one does.
pub fn at<'t, 'a>(tokens: &'t [Token<'a>], at: usize, is_python: bool) -> Option<Claim<'t, 'a>> {
    let (word, next) = (code(tokens, at), code(tokens, at + 1));
    let is_member = code(tokens, at.wrapping_sub(1)) == ".";
    if word == "assert" && is_python {
        return Some(condition(split(&tokens[at + 1..], ",").first()?, true));
    }
    if word == "expect" && next == "(" && !is_member {
        let subject = *split(inside(tokens, at + 1), ",").first()?;
        let chain = tokens.get(at + 2 + tokens[at + 1].span..).filter(|chain| code(chain, 0) == ".");
        let Some(chain) = chain else { return Some(call("expect", split(inside(tokens, at + 1), ","))) };
        let open = chain.iter().take(16).position(|token| token.among("("));
        let words = &chain[..open.unwrap_or(chain.len().min(16))];
        let mut operands = vec![subject];
        operands.extend(open.map(|open| split(inside(chain, open), ",")).unwrap_or_default());
        if mentions(words, "not rejects") {
            operands.push(words);
            return Some(Claim { relation: "not", operands });
        }
        return Some(call(words.last()?.code(), operands));
    }
    let is_library = next == "."
        && (among(word, "assert require")
            || word == "t" && among(code(tokens, at + 2), "is ok equal deepEqual"));
    let name = if is_library { at + 2 + 2 * usize::from(code(tokens, at + 2) == "strict") } else { at };
    let open = name + 1 + usize::from(code(tokens, name + 1) == "!");
    let is_assertion = is_library
        || word.starts_with("assert")
        || among(word, "raises warns strictEqual deepStrictEqual deepEqual")
            && code(tokens, at.wrapping_sub(2)) != "assert";
    (is_assertion && code(tokens, open) == "(").then(|| {
        let mut claim = call(code(tokens, name), split(inside(tokens, open), ","));
        // `with raises(…):` is about the last thing that its block does.
        let block = outer(tokens).find(|&at| is_python && at > open && tokens[at].kind == Kind::Block);
        let body = block
            .filter(|_| code(tokens, 0) == "with" && among(claim.relation, "raises warns assertRaisesRegex"));
        claim.operands.extend(body.and_then(|at| split(inside(tokens, at), ";").pop()));
        claim
    })
}

fn call<'t, 'a>(name: &'a str, mut operands: Vec<&'t [Token<'a>]>) -> Claim<'t, 'a> {
    let is_equal = among(name, EQUAL);
    if is_equal || among(name, TRUE) || among(name, UNARY) || among(name, BINARY) {
        if name.starts_with(char::is_uppercase) && !operands.is_empty() {
            // Go's assertion libraries take the test first.
            operands.remove(0);
        }
        operands.truncate(if is_equal || among(name, BINARY) { 2 } else { 1 });
    }
    match operands[..] {
        [only] if among(name, TRUE) => condition(only, true),
        _ if is_equal => Claim { relation: "==", operands },
        _ => Claim { relation: if name == "assertRaises" { "raises" } else { name }, operands },
    }
}

/// The claim that `tokens` is true, or that it is false.
pub fn condition<'t, 'a>(tokens: &'t [Token<'a>], holds: bool) -> Claim<'t, 'a> {
    let is_wrapped = code(tokens, 0) == "(" && outer(tokens).count() == 1;
    let tokens =
        if is_wrapped && split(inside(tokens, 0), ",").len() == 1 { inside(tokens, 0) } else { tokens };
    let sides = split(tokens, if holds { "== ===" } else { "!= !==" });
    if sides.len() == 2 && split(tokens, "or and || && if").len() == 1 {
        return Claim { relation: "==", operands: sides };
    }
    let present = tokens
        .len()
        .checked_sub(3)
        .filter(|&at| holds && code(tokens, at) == "is" && code(tokens, at + 1) == "not");
    Claim {
        relation: if holds { "true" } else { "false" },
        operands: vec![&tokens[..present.unwrap_or(tokens.len())]],
    }
}

impl<'a> Claim<'_, 'a> {
    /// The plainer claim that this one also makes, so that saying more loses nothing.
    pub fn weaker(&self) -> Option<Self> {
        let second = *self.operands.get(1)?;
        let (relation, dropped) = match self.relation {
            "assertRaisesRegex" => ("raises", 1..2),
            "assertWarnsRegex" => ("assertWarns", 1..2),
            "raises" | "warns" if code(second, 0) == "match" => (self.relation, 1..2),
            "toThrow" | "toThrowError" | "throws" | "rejects" => (self.relation, 1..self.operands.len()),
            "toHaveBeenCalledTimes" if code(second, 0) == "0" => return None,
            "toHaveBeenCalledWith" | "toHaveBeenCalledTimes" => ("toHaveBeenCalled", 1..self.operands.len()),
            "ErrorIs" | "ErrorContains" | "EqualError" => {
                return Some(Claim { relation: "Error", operands: vec![second] });
            }
            _ => return None,
        };
        let mut operands = self.operands.clone();
        operands.drain(dropped);
        Some(Claim { relation, operands })
    }

    /// The operands with variables resolved. A constant always gives way to its value. Any other variable
    /// does if `expand` is set, and otherwise only loses its name.
    pub fn resolve(&self, scopes: [&Bindings<'_, 'a>; 2], expand: bool) -> Vec<Vec<Token<'a>>> {
        let operand = |tokens: &&[Token<'a>]| {
            let mut resolved = Vec::new();
            for (at, token) in tokens.iter().enumerate().take(LONGEST) {
                let next = code(tokens, at + 1);
                let is_variable = token.kind == Kind::Word
                    && code(tokens, at.wrapping_sub(1)) != "."
                    && !among(next, "( = :");
                let value = scopes.iter().find_map(|scope| scope.get(token.text)).filter(|_| is_variable);
                match value.map(|value| &value[..value.len().min(LONGEST.saturating_sub(resolved.len()))]) {
                    Some(value) if expand || is_constant(value) => resolved.extend(value),
                    Some(_) => resolved.push(Token { text: "_", ..*token }),
                    None => resolved.push(*token),
                }
            }
            resolved
        };
        self.operands.iter().map(operand).collect()
    }
}

fn is_constant(value: &[Token]) -> bool {
    value.iter().any(Token::is_literal)
        && value.iter().enumerate().all(|(at, token)| {
            token.kind != Kind::Word
                || token.is_literal()
                || token.among("vec Some Ok")
                || code(value, at + 1) == ":"
        })
}
