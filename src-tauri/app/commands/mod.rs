//! The window's commands. `ui/src/bindings.ts` is generated from them: run `make bindings` after a change.

mod advice;
mod approval;
mod away;
mod checkout;
mod desktop;
mod handoff;
mod history;
mod launch;
mod ledger;
mod opener;
mod peer;
mod project;
mod registry;
mod search;
mod settings;
mod storage;
mod task;

use tauri_specta::{Builder, collect_commands, collect_events};

use crate::{desktop::window::Summoned, pump::EstateChanged};

pub fn api() -> Builder<tauri::Wry> {
    Builder::new()
        .disable_serde_phases()
        .dangerously_cast_bigints_to_number()
        .events(collect_events![EstateChanged, Summoned])
        .commands(collect_commands![
            advice::advice_settings,
            advice::ask_advice,
            advice::grant_advice,
            advice::revoke_advice,
            advice::set_adviser,
            approval::approve_always,
            approval::standing_grants,
            approval::revoke_standing_grant,
            approval::decide,
            approval::inbox,
            approval::owner_is_back,
            approval::resolve_collision,
            approval::undo,
            away::dismiss_away,
            away::owner_looks,
            checkout::add_worktree,
            checkout::leases,
            checkout::remove_worktree,
            checkout::session_changes,
            checkout::set_shares_files,
            checkout::worktrees,
            desktop::desktop_settings,
            desktop::quit,
            desktop::set_desktop_options,
            desktop::set_start_at_login,
            desktop::take_destination,
            handoff::approve_rotation,
            handoff::cancel_handoff,
            handoff::choose_successor,
            handoff::draft_handoff,
            handoff::export_handoff,
            handoff::handoff,
            handoff::handoffs,
            handoff::seal_handoff,
            handoff::tick_handoff,
            handoff::write_handoff,
            history::cancel_import,
            history::dismiss_import,
            history::found_projects,
            history::import_history,
            history::imports,
            launch::dismiss_launch,
            launch::launch,
            launch::launches,
            launch::resume,
            launch::terminal_close,
            launch::terminal_input,
            launch::terminal_open,
            launch::terminal_resize,
            ledger::add_record,
            ledger::goal,
            ledger::ledger_page,
            ledger::log,
            ledger::packet,
            ledger::records,
            ledger::rule_on_record,
            ledger::save_goal,
            ledger::spend,
            opener::jump_to_pane,
            opener::open_checkout,
            opener::opener_settings,
            opener::set_opener_commands,
            peer::answer_question,
            peer::messages,
            peer::overlaps,
            peer::peer,
            peer::peers,
            peer::send_message,
            project::connect,
            project::dismiss_faults,
            project::faults,
            project::leave_demo,
            project::overview,
            project::plan_connect,
            project::disconnect_project,
            project::reconnect_project,
            project::set_project_watch_only,
            project::start_demo,
            registry::check_run,
            registry::lane,
            registry::lanes,
            registry::make_main,
            registry::rename_session,
            registry::session_activity,
            registry::sessions,
            registry::set_role,
            registry::set_session_watch_only,
            search::search,
            settings::check_policy,
            settings::connect_harness,
            settings::doctor,
            settings::drill,
            settings::evaluate,
            settings::harness_capabilities,
            settings::harness_version,
            settings::harnesses,
            settings::hooks_off,
            settings::plan_harness,
            settings::policy_file,
            settings::repair,
            settings::save_policy,
            settings::suggest_checks,
            settings::uninstall,
            storage::back_up,
            storage::forget_project,
            storage::holdings,
            storage::set_activity_days,
            storage::storage,
            task::accept_task,
            task::add_task,
            task::audit_task,
            task::cancel_task_run,
            task::correct_task,
            task::integrate_task,
            task::preview_task,
            task::raise_task,
            task::recall_task,
            task::recover,
            task::retry_task,
            task::review_task,
            task::send_task,
            task::send_task_again,
            task::stop_task,
            task::task,
            task::task_changes,
            task::task_conditions,
            task::tasks,
            task::verifier_output,
        ])
}

#[cfg(test)]
mod tests {
    use std::{collections::BTreeSet, fs};

    const BINDINGS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/ui/src/bindings.ts");

    fn generated() -> String {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("bindings.ts");
        super::api().export(specta_typescript::Typescript::default(), &file).unwrap();
        fs::read_to_string(file).unwrap()
    }

    #[test]
    fn bindings_match_the_rust_types() {
        if std::env::var_os("UPDATE_BINDINGS").is_some() {
            fs::write(BINDINGS, generated()).unwrap();
        }
        assert!(fs::read_to_string(BINDINGS).unwrap() == generated(), "stale bindings: run `make bindings`");
    }

    #[test]
    fn the_window_is_allowed_exactly_the_commands_that_exist() {
        let bindings = generated();
        let calls = bindings
            .lines()
            .filter_map(|line| line.split_once("__TAURI_INVOKE")?.1.split_once("(\"")?.1.split('"').next());
        let allowed =
            include_str!("../capabilities/main.json").split('"').filter_map(|it| it.strip_prefix("allow-"));
        assert_eq!(
            calls.map(|name| name.replace('_', "-")).collect::<BTreeSet<_>>(),
            allowed.map(String::from).collect()
        );
    }
}
