//! A session's role, and the title that goes with it.

use super::Session;

pub const MAIN: &str = "MAIN";
pub const NUMBERED: &str = "AGENT-";

impl Session {
    pub fn is_main(&self) -> bool {
        self.role == MAIN
    }

    pub fn take_role(&mut self, project_name: &str, role: String) {
        if !self.renamed {
            self.title = format!("{project_name} | {role}");
        }
        self.role = role;
    }

    /// Its role as it joins `live` sessions. One that the owner chose stays; one that Watchbill gave is given anew.
    pub fn role_on_return(&self, live: &[Session]) -> String {
        if self.role == crate::model::history::ROLE {
            return free_role(live);
        }
        let is_taken = live.iter().any(|other| other.role == self.role);
        let was_given = self.is_main() || self.role.starts_with(NUMBERED);
        if was_given && (is_taken || live.is_empty()) { free_role(live) } else { self.role.clone() }
    }
}

/// The role for a newcomer among `live` sessions: MAIN if nobody has it, or else the first free number.
pub fn free_role(live: &[Session]) -> String {
    let is_free = |role: &String| live.iter().all(|session| session.role != *role);
    let numbered = (2..=live.len() + 1).map(|number| format!("{NUMBERED}{number}"));
    std::iter::once(MAIN.to_owned()).chain(numbered).find(is_free).unwrap_or_default()
}
