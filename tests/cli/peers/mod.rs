//! Publishing, finding and consulting peers, overlaps, and messages.

mod finding;
mod messages;
mod overlaps;
mod projects;

use serde_json::{Value, json};

use crate::world::{Agent, World, text};

fn id(world: &World, agent: &Agent) -> String {
    text(&world.session(&agent.thread)["id"])
}

fn publish(agent: &mut Agent, subject: &str, state: Value) -> Value {
    agent.json(&["publish", "--subject", subject, "--state", &state.to_string()])
}

fn publish_work(agent: &mut Agent, subject: &str, work: Value) {
    let published = publish(agent, subject, json!({ "work": work }));
    assert_eq!(published["alias"], subject, "{published}");
}
