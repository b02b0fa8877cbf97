//! The policy's rules for MCP tools.

use globset::Glob;
use schemars::JsonSchema;
use serde::Deserialize;
use watchbill_gate::{Judgement, Verdict};

use super::{Filled, Policy};

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ToolRule {
    /// A glob over server/tool, such as "github/merge_*", for every harness.
    #[schemars(with = "String")]
    pub name: ToolName,
    /// "ask" or "deny".
    #[schemars(extend("enum" = ["ask", "deny"]))]
    pub verdict: Verdict,
    /// Why it is stopped.
    pub reason: Filled,
    /// What to do instead.
    pub safer: Option<Filled>,
}

/// A glob over `server/tool`.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct ToolName {
    written: String,
    glob: Glob,
}

impl TryFrom<String> for ToolName {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let written = written.trim().to_owned();
        let halves = written.split_once('/').filter(|(server, tool)| !server.is_empty() && !tool.is_empty());
        if halves.is_none() || written.contains('[') {
            return Err(format!(
                "\"{written}\" should be a server and a tool, such as \"github/merge_*\", with *, ? or {{a,b}} as wildcards"
            ));
        }
        let glob = Glob::new(&folded(&written, "/*?{,}")).map_err(|mistake| mistake.kind().to_string())?;
        Ok(Self { written, glob })
    }
}

impl ToolName {
    pub(super) fn is_negated(&self) -> bool {
        self.written.contains('!')
    }
}

/// Harnesses turn different characters of a name into `_`, so all of those count as one.
fn folded(name: &str, kept: &str) -> String {
    let fold = |it: char| {
        if it.is_ascii_alphanumeric() || kept.contains(it) { it.to_ascii_lowercase() } else { '_' }
    };
    name.chars().map(fold).collect()
}

impl Policy {
    /// The strictest rule that names this tool, if any does.
    pub fn judge_tool(&self, server: &str, tool: &str) -> Option<Judgement> {
        let name = format!("{}/{}", folded(server, ""), folded(tool, ""));
        let naming = self.tools.iter().filter(|rule| rule.name.glob.compile_matcher().is_match(&name));
        naming.rev().max_by_key(|rule| rule.verdict).map(|rule| Judgement {
            verdict: rule.verdict,
            rule: Some(format!("tool.{}", rule.name.written)),
            reason: rule.reason.0.clone(),
            safer: rule.safer.as_ref().map(Filled::to_string),
            act: Some("tool call".to_owned()),
            excuse: None,
        })
    }
}
