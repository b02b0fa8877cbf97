//! A tool's input, as a card shows it.

use serde_json::Value;
use watchbill_gate::secret;

/// One `name: value` for each member but those in `except`, with secrets masked. A value's further lines are
/// indented, so that none can pass for another member.
pub fn readable(input: &str, except: &[&str]) -> String {
    let Ok(Value::Object(members)) = serde_json::from_str(input) else { return secret::mask(input) };
    let member = |(name, value): (&String, &Value)| {
        let line = match masked(name, value) {
            Value::String(text) if text.contains('\n') => format!("{name}:\n{text}"),
            Value::String(text) => format!("{name}: \"{text}\""),
            other => format!("{name}: {other:#}"),
        };
        line.replace('\n', "\n  ")
    };
    let shown = members.iter().filter(|(name, _)| !except.contains(&name.as_str()));
    shown.map(member).collect::<Vec<_>>().join("\n")
}

/// JSON's escapes would hide where a secret starts, so each string is masked before it is written out.
fn masked(name: &str, value: &Value) -> Value {
    match value {
        Value::String(text) => secret::mask_member(name, text).into(),
        Value::Array(items) => items.iter().map(|item| masked(name, item)).collect(),
        Value::Object(members) => {
            members.iter().map(|(name, value)| (secret::mask(name), masked(name, value))).collect()
        }
        other => other.clone(),
    }
}
