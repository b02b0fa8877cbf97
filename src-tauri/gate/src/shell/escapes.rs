//! The backslash escapes of `$'…'`, `printf` and most languages' strings.

pub(super) fn unescape(text: &str) -> String {
    let mut plain = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        plain.push_str(before);
        let number = |skip: usize, most: usize, radix: u32| {
            let digits = after[skip..].chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
            let code = u32::from_str_radix(&after[skip..skip + digits], radix).ok()?;
            Some((char::from_u32(code)?, skip + digits))
        };
        let escape = match after.chars().next() {
            Some('n') => Some(('\n', 1)),
            Some('t') => Some(('\t', 1)),
            Some(same @ ('\\' | '\'' | '"')) => Some((same, 1)),
            Some('x') => number(1, 2, 16),
            Some('u') => number(1, 4, 16),
            _ => number(0, 3, 8),
        };
        let (character, length) = escape.unwrap_or(('\\', 0));
        plain.push(character);
        rest = &after[length..];
    }
    plain + rest
}
