//! The model that the owner chose, and who may ask it.

use serde::{Deserialize, Serialize};
use watchbill_gate::secret;

use crate::base::{Type, limits, text};
use crate::{Code, Result, base::id::SessionId, base::time::Timestamp};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "from", rename_all = "lowercase")]
pub enum KeySource {
    None,
    Keychain,
    Variable { name: String },
}

/// The model that the owner chose. It says where the key is, and never holds it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Adviser {
    pub endpoint: String,
    pub model: String,
    pub key: KeySource,
}

impl Adviser {
    /// No refusal repeats what was typed, which could be a key in the wrong field.
    pub fn checked(self) -> Result<Self> {
        let endpoint = limits::filled("The endpoint", &self.endpoint, limits::LABEL)?.trim_end_matches('/');
        let endpoint = endpoint.trim_end_matches("/chat/completions");
        let is_plain = endpoint.split_once("://").is_some_and(|(scheme, rest)| {
            matches!(scheme.to_ascii_lowercase().as_str(), "http" | "https")
                && !rest.starts_with('/')
                && !rest.contains(|it: char| it.is_whitespace() || "@?#".contains(it))
        });
        if !is_plain || secret::holds_one(endpoint) {
            return Err(Code::Invalid.because(
                "The endpoint must be an http or https address, with no password, key or query in it.",
                "For Ollama it is `http://localhost:11434/v1`.",
            ));
        }
        let model = text::one_line(limits::filled("The model's name", &self.model, limits::LABEL)?);
        if secret::holds_one(&model) {
            return Err(Code::Invalid.because("The model's name looks like a key.", "Give the name alone."));
        }
        let key = match self.key {
            KeySource::Variable { name } => KeySource::Variable { name: variable_name(&name)? },
            other => other,
        };
        Ok(Self { endpoint: endpoint.to_owned(), model, key })
    }
}

fn variable_name(typed: &str) -> Result<String> {
    let name = limits::filled("The variable's name", typed, limits::LABEL)?.trim_start_matches('$');
    let fits = |it: char| it.is_ascii_uppercase() || it.is_ascii_digit() || it == '_';
    if name.is_empty() || !name.chars().all(fits) || secret::holds_one(name) {
        return Err(Code::Invalid.because(
            "A variable's name takes capital letters, digits and underscores.",
            "Give the name, such as `OPENAI_API_KEY`, and not the key itself.",
        ));
    }
    Ok(name.to_owned())
}

/// The client library panics on a key that can't go in a header.
pub fn sendable_key(key: &str) -> Result<&str> {
    let key = key.trim();
    if key.is_empty() || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(
            Code::Model.because("The key is empty, or has a character that no key has.", "Copy it again.")
        );
    }
    Ok(key)
}

/// A session that may ask without a card.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct AdviceGrant {
    pub session: SessionId,
    pub title: String,
    pub granted_at: Timestamp,
}

#[derive(Debug, Serialize, Deserialize, Type)]
pub struct AdviceSettings {
    pub adviser: Option<Adviser>,
    pub grants: Vec<AdviceGrant>,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn checked(endpoint: &str, variable: &str) -> Result<Adviser> {
        let key = KeySource::Variable { name: variable.into() };
        Adviser { endpoint: endpoint.into(), model: " small\n".into(), key }.checked()
    }

    #[test]
    fn a_pasted_address_and_variable_read_like_clean_ones() {
        let key = KeySource::Variable { name: "MODEL_KEY".into() };
        assert_eq!(
            checked(" http://localhost:8080/v1/chat/completions/\r\n", "$MODEL_KEY"),
            Ok(Adviser { endpoint: "http://localhost:8080/v1".into(), model: "small".into(), key })
        );
    }

    #[test]
    fn a_key_in_the_wrong_field_is_refused_and_not_repeated() {
        for (endpoint, variable) in [
            ("http://me:hunter2@localhost/v1", "MODEL_KEY"),
            ("http://localhost/v1?key=hunter2", "MODEL_KEY"),
            ("hunter2", "MODEL_KEY"),
            ("http://localhost/v1", "hf_hunter2"),
        ] {
            let refusal = checked(endpoint, variable).unwrap_err();
            assert_eq!(refusal.code, Code::Invalid);
            assert!(!refusal.to_string().contains("hunter2"));
        }
    }
}
