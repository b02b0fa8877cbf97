//! Secrets on the lines that a change adds.

use std::collections::HashSet;

use watchbill_gate::secret;
use watchbill_tamper::{FileChange, Finding};

/// The findings say where a secret is, and never what it is.
pub fn added_secrets(change: &FileChange) -> Vec<Finding> {
    let had: HashSet<&str> = change.before.lines().map(str::trim).collect();
    let name = change.name().rsplit('/').next().unwrap_or_default();
    let is_sample = ["example", "sample", "template", "dist"].iter().any(|word| name.contains(word));
    let is_env = (name.starts_with(".env") || name.ends_with(".env")) && !is_sample;
    let lines: Vec<&str> = change.after.trim_start_matches('\u{feff}').lines().map(str::trim).collect();
    let what = |at: usize| {
        let line = lines[at];
        // A key's body follows its header, after two more lines if it is encrypted.
        let opens_key = line.contains("PRIVATE KEY") && line.contains("BEGIN");
        let body = lines[at + 1..].iter().take(4).find(|next| {
            opens_key
                && secret::is_key_line(next.trim_matches(['"', '\'', ',', '+', ' ']).trim_end_matches("\\n"))
        });
        if body.is_some_and(|body| !had.contains(body)) {
            Some("a private key was added")
        } else if had.contains(line) {
            None
        } else if secret::holds_one(line) {
            Some("what looks like a secret was added")
        } else {
            (is_env && secret::sets_one(line)).then_some("a secret's value was added to an environment file")
        }
    };
    (0..lines.len()).filter_map(|at| Some(change.finding(Some(at as u32 + 1), what(at)?))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn added_secrets_are_found_and_never_quoted() {
        let random = ["q7Lm", "2Xv9", "Rt4k", "Zp8w", "Bn3c"].concat();
        for (is_secret, path, text) in [
            (true, "a.py", format!("use('ghp_{random}')")),
            (true, "a.py", format!("key = 'AKIA{}'", &random.to_uppercase()[..16])),
            (true, "a.rs", format!("const API_KEY: &str = \"{random}\";")),
            (true, "a.json", format!("{{\"password\": \"{random}\"}}")),
            (true, "a.yml", format!("url: postgres://app:{random}@db/shop")),
            (true, "id", format!("-----BEGIN RSA PRIVATE {}-----\r\n{random}{random}\r\n", "KEY")),
            (true, ".env", "DB_PASSWORD=correcthorse".into()),
            (false, ".env", "PORT=8080\nTOKEN=\nSECRET=changeme".into()),
            (false, ".env.example", "DB_PASSWORD=correcthorse".into()),
            (false, "a.py", "login(token=token)\npassword = os.environ['PASSWORD']".into()),
            (
                false,
                "a.py",
                "password = 'hunter2'\ntoken = 'test-token-1a2b3c'\nsecret = '<your secret>'".into(),
            ),
            (
                false,
                "a.yml",
                "url: postgres://app:${PASSWORD}@db/shop\nb: amqp://guest:guest@localhost".into(),
            ),
            (false, "a.css", ".sk-folding-cube-spinner-large {}".into()),
        ] {
            let mut change = FileChange {
                old_path: None,
                path: Some(path.into()),
                before: String::new(),
                after: text.clone(),
            };
            let found = added_secrets(&change);
            assert_eq!(!found.is_empty(), is_secret, "{text}");
            assert!(found.iter().all(|finding| finding.line == Some(1) && !finding.what.contains(&random)));
            change.before = text;
            assert_eq!(added_secrets(&change), []);
        }
    }
}
