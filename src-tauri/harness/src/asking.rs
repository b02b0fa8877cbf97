//! The input of a tool that asks the user. The harnesses spell it nearly alike.

use serde_json::Value;
use watchbill_core::model::steering::{AgentOption, AgentQuestion, Asking};

use crate::fields::Fields;

pub fn questions(input: &Fields) -> Asking {
    Asking::Questions(input.get::<Vec<Value>>("questions").unwrap_or_default().iter().map(question).collect())
}

fn question(asked: &Value) -> AgentQuestion {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let option = |it: &Value| AgentOption {
        label: text(it.get("label").unwrap_or(it)),
        description: text(&it["description"]),
    };
    AgentQuestion {
        text: text(asked.get("question").unwrap_or(&asked["title"])),
        options: asked["options"].as_array().into_iter().flatten().map(option).collect(),
        is_multiple: asked["multiSelect"] == true || asked["multiple"] == true,
    }
}
