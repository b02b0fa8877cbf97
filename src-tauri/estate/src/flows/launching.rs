//! Starts a session, in a new worktree if the owner asks for one.

use watchbill_core::Result;
use watchbill_core::base::limits;
use watchbill_core::model::launch::{Launch, NewSession};
use watchbill_core::model::project::Project;

use crate::sessions::{launch, registry};
use crate::{Estate, db::store::Keep, sys::window::Window, work::worktree};

pub fn launch(estate: &Estate, _: &Window, project: &Project, new: &NewSession) -> Result<Launch> {
    let typed = |text: &Option<String>| text.clone().filter(|text| !text.trim().is_empty());
    let role = typed(&new.role).map(|role| registry::label("The role", &role)).transpose()?;
    let prompt = typed(&new.prompt);
    limits::within("The prompt", prompt.as_ref().map_or(0, String::len), limits::PROMPT)?;
    let mut launch = Launch {
        role,
        ..launch::plan_launch(estate, &project.id, new.harness, &project.root, new.model.as_deref())?
    };
    if let Some(name) = typed(&new.worktree) {
        launch.checkout = worktree::add_worktree(estate, project, &name, &project.root)?;
    }
    estate.db.write(Keep::Fact, |tx| launch::order(estate, tx, &mut launch, None, prompt.as_deref()))?;
    launch::drive(estate, &launch)
}
