//! A reference to an issue, pull request or task, in the one spelling by which two are compared.

use serde_json::Value;

use crate::{Code, Result, base::text};

/// Takes a URL, `host/owner/repository#12`, or an object of the parts. Gives `host/owner/repository/issues/12`.
pub fn read(given: &Value) -> Result<String> {
    let spelled = given.as_str().map_or_else(|| from_parts(given), from_text);
    spelled.ok_or_else(|| {
        Code::Invalid.because(
            format!(
                "The reference {} lacks a host, owner, repository or number.",
                text::clip(&given.to_string(), 200)
            ),
            "Give its whole URL, such as https://example.com/acme/shop/issues/12.",
        )
    })
}

fn from_text(given: &str) -> Option<String> {
    let place = given.trim().rsplit("://").next()?;
    let parts: Vec<&str> = place.split(['/', '#', '?']).filter(|part| !["", "-"].contains(part)).collect();
    // A group can have subgroups, so the kind is what marks the end of the repository.
    match (3..parts.len()).find(|at| kind(parts[*at]).is_some()) {
        Some(at) => spell(&parts[..at], parts[at], parts.get(at + 1)?),
        None if place.contains('#') => spell(parts.split_last()?.1, "issue", parts.last()?),
        None => None,
    }
}

fn from_parts(given: &Value) -> Option<String> {
    let part = |names: &[&str]| {
        let value = names.iter().find_map(|name| given.get(name))?;
        value.as_str().map(|text| text.trim().to_owned()).or(value.as_u64().map(|number| number.to_string()))
    };
    let (host, owner, repository) = (part(&["host"])?, part(&["owner"])?, part(&["repository", "repo"])?);
    let kind = part(&["kind", "type"]).unwrap_or_else(|| "issue".to_owned());
    spell(&[&host, &owner, &repository], &kind, part(&["number", "id"])?.trim_start_matches('#'))
}

fn spell(repository: &[&str], given_kind: &str, number: &str) -> Option<String> {
    let is_word = |part: &&str| !part.is_empty() && !part.contains(char::is_whitespace);
    let is_whole = repository.len() >= 3 && repository.iter().all(is_word) && is_word(&number);
    is_whole.then_some(format!("{}/{}/{number}", repository.join("/"), kind(given_kind)?))
}

fn kind(word: &str) -> Option<&'static str> {
    match word.to_lowercase().trim_end_matches('s') {
        "issue" => Some("issues"),
        "pr" | "pull" | "pull_request" | "pull-request" | "merge_request" => Some("pull"),
        "task" => Some("tasks"),
        _ => None,
    }
}
