//! What a draft comes to in its project: the defaults, the files that it freezes, and its target.

use std::{fs::File, io::Read, path::Path};

use watchbill_core::base::id::{ProjectId, TaskId};
use watchbill_core::base::{limits, text};
use watchbill_core::model::project::Project;
use watchbill_core::model::task::{Edit, Hashed, Spec, Task, TaskDraft, Terms, defaults};
use watchbill_core::rules::dependencies;
use watchbill_core::{Code, Error, Result};
use watchbill_gate::secret;

use super::{load, pin};
use crate::sys::{git, locate};
use crate::{Estate, db::store::Db, projects::policy, sessions::registry::Caller};

/// What verifies a task that gives no verifier. `None` where the project has no trusted check.
pub(crate) fn default_verifier(estate: &Estate, project: &ProjectId) -> Result<Option<String>> {
    Ok(defaults::verifier(&policy::trusted(&estate.db, project)?))
}

pub(super) fn of_new(estate: &Estate, caller: &Caller, draft: &TaskDraft) -> Result<Terms> {
    let mut spec = completed(estate, &caller.project, draft)?;
    spec.method_text = spec.method.as_ref().map(|path| method(&caller.checkout, path)).transpose()?;
    let frozen =
        spec.frozen_inputs.iter().map(|path| input(&caller.checkout, path)).collect::<Result<_>>()?;
    Ok(Terms { target: target(&caller.project, spec.target.as_deref())?, spec, frozen })
}

/// A file that was frozen, and that can't be found from here, stays as it was.
pub(super) fn of_edited(estate: &Estate, caller: &Caller, task: &Task, edit: &Edit) -> Result<Terms> {
    let mut spec = completed(estate, &caller.project, &edit.draft)?;
    if let Some(path) = &spec.method {
        let kept = task.spec.method_text.clone().filter(|_| task.spec.method == spec.method);
        let is_read = edit.names_method && caller.checkout.join(path).is_file();
        spec.method_text =
            Some(kept.filter(|_| !is_read).map_or_else(|| method(&caller.checkout, path), Ok)?);
    }
    // The audit looks in the worker's checkout, and must not blame it for what has changed elsewhere since.
    let checkout =
        task.attempts.last().map(|it| &it.checkout).filter(|it| it.is_dir()).unwrap_or(&caller.checkout);
    let freeze = |path: &String| match task.frozen.iter().find(|it| it.path == *path) {
        Some(kept) if !edit.names_inputs || !checkout.join(path).is_file() => Ok(kept.clone()),
        _ => input(checkout, path),
    };
    let frozen = spec.frozen_inputs.iter().map(freeze).collect::<Result<_>>()?;
    let is_same = spec.target.is_some() && spec.target == task.target;
    let target = if is_same { task.target.clone() } else { target(&caller.project, spec.target.as_deref())? };
    // Another target has to show in the digest, and the same one must not change it.
    spec.target = if target == task.target { task.spec.target.clone() } else { target.clone() };
    Ok(Terms { spec, frozen, target })
}

/// Each task that `task` depends on is stored or among `beside`, and none of them depends on it.
pub(super) fn must_have_parents(db: &Db, task: &Task, beside: &[Task]) -> Result<()> {
    let parents_of = |id: &TaskId| match std::iter::once(task).chain(beside).find(|it| it.id == *id) {
        Some(found) => Ok(found.spec.depends_on.clone()),
        None => load(db, &task.project, id.as_str()).map(|stored| stored.spec.depends_on),
    };
    dependencies::must_not_cycle(&task.id, parents_of)
}

pub(super) fn read_file(what: &str, path: &Path) -> Result<String> {
    let unread = |cause| Error::io("read", path, cause);
    let file = File::open(path).map_err(unread)?;
    // Cutting a large file short could split a character, and be blamed on its encoding.
    limits::within(what, file.metadata().map_err(unread)?.len() as usize, limits::TASK)?;
    std::io::read_to_string(file.take(limits::TASK as u64 + 1)).map_err(unread)
}

pub(super) fn has_branch(project: &Project, name: &str) -> bool {
    git::run(&project.root, &["show-ref", "--verify", &format!("refs/heads/{name}")]).is_some()
}

fn completed(estate: &Estate, project: &Project, draft: &TaskDraft) -> Result<Spec> {
    if !project.is_git {
        return Err(Code::Unsupported
            .because("This project is a plain folder.", "A task's audit needs a git repository."));
    }
    let spec = draft.complete(&policy::trusted(&estate.db, &project.id)?)?;
    let typed = Some(draft.harness.trim()).filter(|it| !it.is_empty());
    let harness = typed.map(watchbill_harness::named).transpose();
    let blamed = |error: Error| Error { message: format!("The task's harness {}", error.message), ..error };
    Ok(Spec { harness: harness.map_err(blamed)?, ..spec })
}

fn target(project: &Project, named: Option<&str>) -> Result<Option<String>> {
    match named {
        None => Ok(git::head(&project.root).branch),
        Some(name) if has_branch(project, name) => Ok(Some(name.to_owned())),
        Some(name) => Err(Code::NotFound.because(
            format!("The task's target is \"{name}\", and there is no such branch."),
            "Name a local branch, or leave it empty for the one that the main checkout is on.",
        )),
    }
}

fn input(checkout: &Path, path: &str) -> Result<Hashed> {
    Some(pin::hashed(checkout, path)).filter(|it| it.hash.is_some()).ok_or_else(|| absent(checkout, path))
}

fn method(checkout: &Path, path: &str) -> Result<String> {
    let file = checkout.join(path);
    if !file.is_file() {
        return Err(absent(checkout, path));
    }
    // Sessions are shown the text, and a session can name the file.
    if !locate::resolve(&file).starts_with(locate::resolve(checkout)) {
        return Err(Code::Invalid.because(
            format!("The task's method, {path}, is a link that leaves the checkout."),
            "Copy the file into the checkout. It need not be committed.",
        ));
    }
    Ok(secret::mask(text::as_typed(&read_file("The method file", &file)?).trim_end()))
}

fn absent(checkout: &Path, path: &str) -> Error {
    Code::NotFound.because(
        format!("There is no file {path} in {}.", checkout.display()),
        "frozen_inputs and method name files, from the checkout's top.",
    )
}
