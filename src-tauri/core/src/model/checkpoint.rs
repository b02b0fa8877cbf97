//! A session's own goal and to-do list, which are kept apart from the project's goal.

use serde::{Deserialize, Serialize};
use watchbill_gate::secret;

use crate::base::Type;
use crate::{base::text, base::time::Timestamp};

const MOST_TODOS: usize = 50;
const TODO_BYTES: usize = 180;

words! {
    TodoState {
        Pending = "pending",
        InProgress = "in_progress",
        Done = "done",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Todo {
    /// The harness's id for it, where it has one.
    pub id: Option<String>,
    pub text: String,
    pub state: TodoState,
}

/// What a harness's to-do tool did.
#[derive(Debug, Clone, PartialEq)]
pub enum TodoChange {
    Replace(Vec<Todo>),
    Add(Todo),
    Update { id: String, text: Option<String>, state: Option<TodoState> },
    Remove(String),
}

/// What a session says that it is doing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Plan {
    pub goal: Option<String>,
    pub todos: Vec<Todo>,
}

impl Plan {
    pub fn apply(&mut self, change: TodoChange) {
        match change {
            TodoChange::Replace(todos) => self.todos = todos,
            TodoChange::Add(todo) => self.todos.push(todo),
            TodoChange::Remove(id) => self.todos.retain(|todo| todo.id.as_ref() != Some(&id)),
            TodoChange::Update { id, text, state } => {
                if let Some(todo) = self.todos.iter_mut().find(|todo| todo.id.as_ref() == Some(&id)) {
                    todo.state = state.unwrap_or(todo.state);
                    todo.text = text.unwrap_or_else(|| todo.text.clone());
                }
            }
        }
        if self.todos.len() > MOST_TODOS {
            self.todos.retain(|todo| todo.state != TodoState::Done);
            self.todos.truncate(MOST_TODOS);
        }
        self.todos.iter_mut().for_each(|todo| todo.text = secret::excerpt(&todo.text, TODO_BYTES));
    }

    /// What is under way comes first.
    pub fn unfinished(&self) -> impl Iterator<Item = &Todo> {
        let those = |state| self.todos.iter().filter(move |todo| todo.state == state);
        those(TodoState::InProgress).chain(those(TodoState::Pending))
    }
}

/// The plan as it stood before a compaction, or at a health warning.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Checkpoint {
    pub at: Timestamp,
    pub plan: Plan,
    pub touched: Vec<String>,
}

impl Checkpoint {
    /// Its lines in a packet, with at most `most` to-dos.
    pub fn lines(&self, taken: &str, most: usize) -> Vec<String> {
        let open: Vec<&Todo> = self.plan.unfinished().collect();
        let done = self.plan.todos.len() - open.len();
        let mut lines = Vec::new();
        lines.extend(self.plan.goal.iter().map(|goal| format!("your goal: {goal}")));
        lines.extend(open.iter().take(most).map(|todo| match todo.state {
            TodoState::InProgress => format!("you were doing: {}", todo.text),
            _ => format!("still to do: {}", todo.text),
        }));
        if !self.touched.is_empty() {
            lines.push(format!("you had touched: {}", text::some_of(&self.touched, most)));
        }
        let counts = [(open.len(), "to do"), (done, "done")].into_iter().filter(|(count, _)| *count > 0);
        let counts: String = counts.map(|(count, state)| format!(", {count} {state}")).collect();
        if !lines.is_empty() {
            lines.insert(0, format!("where you were at {taken}{counts}:"));
        }
        lines
    }
}
