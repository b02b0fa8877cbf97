//! Tasks, from being written to being accepted.

mod adopting;
mod bad_input;
mod chaos;
mod completion;
mod delegation;
mod editing;
mod moves;
mod pins;
mod queue;
mod recovery;
mod scope;
mod writing;

use std::fs;

use serde_json::Value;
use watchbill_core::Result;
use watchbill_core::model::task::{Landing, Task};
use watchbill_estate::{projects::project, sys::window::Window, work::task};

use crate::crew::Crew;
use crate::world::{World, assert_has, text};

/// Saves a task file outside the repository, and returns its path.
fn file(world: &World, task: &str) -> String {
    let path = world.home.join("task.toml");
    fs::write(&path, task).unwrap();
    path.to_str().unwrap().to_owned()
}

fn add(world: &World, task: &str) -> Value {
    world.json(&["task", "add", &file(world, task)])
}

fn show(world: &World, id: &str) -> Value {
    world.json(&["task", "show", id])
}

fn state(crew: &Crew) -> String {
    text(&crew.show()["state"])
}

fn accept(world: &World, id: &str, waiver: Option<&str>) -> Result<Task> {
    let estate = world.estate();
    task::accept_task(
        &estate,
        &Window::open(&world.layout())?,
        &project::projects(&estate)?[0].id,
        id,
        waiver,
    )
}

/// Presses the button that accepts and lands T-1. It needs a sealed home.
fn begin_landing(world: &World, method: Landing) {
    let (estate, window) = (world.estate(), Window::open(&world.layout()).unwrap());
    task::integrate_task(&estate, &window, &project::projects(&estate).unwrap()[0].id, "T-1", method)
        .unwrap();
}

fn lease(crew: &Crew) -> Value {
    let leases = crew.world.list("leases");
    leases.into_iter().find(|lease| lease["checkout"] == crew.checkout.to_str().unwrap()).unwrap()
}

/// Kills the worker, and leaves a new process in its place that has fired no hook.
fn replace_worker(crew: &mut Crew, thread: &str) {
    crew.worker = crew.world.process(thread);
    crew.worker.cwd.clone_from(&crew.checkout);
}

/// All that a refusal must leave as it was.
fn stored(world: &World) -> Vec<String> {
    let db = rusqlite::Connection::open(world.layout().estate.join("estate.db")).unwrap();
    let mut rows = db.prepare("SELECT doc FROM tasks UNION ALL SELECT doc FROM leases").unwrap();
    rows.query_map((), |row| row.get(0)).unwrap().map(|row| row.unwrap()).collect()
}

/// `attempt` returns an error, which gives the reason and has changed nothing.
#[track_caller]
fn assert_refusal(world: &World, why: &str, attempt: impl FnOnce() -> Value) {
    let before = stored(world);
    let error = attempt();
    assert_has(format!("{} {}", text(&error["message"]), text(&error["hint"])), why);
    assert_eq!(stored(world), before);
}

#[track_caller]
fn refused(world: &World, args: &[&str], why: &str) {
    assert_refusal(world, why, || world.refusal(args));
}

#[track_caller]
fn refused_to_worker(crew: &mut Crew, args: &[&str], why: &str) {
    assert_refusal(crew.world, why, || crew.worker.json(args)["error"].take());
}
