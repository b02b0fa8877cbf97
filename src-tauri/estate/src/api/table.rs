//! Every operation that a door can call: the least authority that may call it, its name, its request, its response,
//! and in brackets the [`Mark`](super::Mark)s that say how it crosses to other hosts.

use std::path::PathBuf;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;
use watchbill_core::base::id::{
    ApprovalId, Digest, GrantId, HandoffId, LaneId, LaunchId, MessageId, ProjectId, RecordId, SessionId,
};
use watchbill_core::base::{Type, error::Fault, frame::Framed, time::Timestamp};
use watchbill_core::model::advice::{Advice, AdviceRequest, AdviceSettings, Adviser, CallFailure};
use watchbill_core::model::approval::{Approval, Decision};
use watchbill_core::model::conversation::{ConversationHits, ConversationPage, Headline, PageAt};
use watchbill_core::model::far_message::{DeliveryReport, MessageOffer};
use watchbill_core::model::grant::{Permit, StandingGrant};
use watchbill_core::model::handoff::{Crossing, Handoff, Heir, SectionName};
use watchbill_core::model::history::{FoundProject, Import};
use watchbill_core::model::launch::{Launch, NewSession};
use watchbill_core::model::ledger::{Draft, Entry, EntryKind};
use watchbill_core::model::message::{Message, MessageDraft};
use watchbill_core::model::peer::{Consultation, Published};
use watchbill_core::model::point::{PointChanges, PointId, Rewind, Timeline};
use watchbill_core::model::policy::{self, Policy};
use watchbill_core::model::project_commands::{ProjectCommands, ProposedCommands, Tryout};
use watchbill_core::model::pull_request::{Feedback, PullRequestRoute};
use watchbill_core::model::queue::QueueOptions;
use watchbill_core::model::record::{NewRecord, Record, Ruling};
use watchbill_core::model::review::{LinesChanged, SessionChanges, Span};
use watchbill_core::model::search::{Search, SearchPage};
use watchbill_core::model::session::{MAIN, Session};
use watchbill_core::model::steering::{OwnerReply, Steering};
use watchbill_core::model::task::{Correction, Edit, Landing, ReportResult, Task, TaskDraft};
use watchbill_core::model::{audit::Audit, capability::Capabilities, changes::Changes, checkout::CheckoutOf};
use watchbill_core::model::{
    checkup::Checkup, completion::CheckRun, event::Activity, event::Topic, harness::Harness,
};
use watchbill_core::model::{lane::Lane, lease::Lease, overlap::Overlap, project::Project, storage::Backup};
use watchbill_core::prompts::packet::Size;
use watchbill_core::rules::away::AwaySummary;
use watchbill_core::rules::delegation::{Condition, Worker};
use watchbill_core::rules::peer_listing::{Candidate, PeerFilter, PeerPage};
use watchbill_core::{Error, Result};
use watchbill_gate::Judgement;

use super::Mark::{AnyHost, EveryHost, Reads, Spans};
use super::{Client, operation::operations};
use crate::admin::connect::{self, ConnectPlan, Connected, FileChange, HarnessPlan};
use crate::admin::preferences::{self, Preference};
use crate::admin::storage::{self, Holdings, Restored, Storage};
use crate::db::{events, open};
use crate::flows::disconnect::{self, Disconnected};
use crate::flows::pull_request::{self, PullRequestView};
use crate::flows::queue::{self, QueueView};
use crate::flows::{collision, decide, integration, keeper, launching, moved, recover, settle, steer};
use crate::guard::approval::{self, Inbox};
use crate::guard::points::{self, Label};
use crate::guard::{completion, gate, lease, trust, undo};
use crate::peers::{advice, message, peer};
use crate::projects::goal::{self, Goal};
use crate::projects::policy::{PolicyFile, Suggestion};
use crate::projects::{ledger, project, record};
use crate::sessions::harnesses::{self, HarnessFacts};
use crate::sessions::{conversation, history, journal, lane, launch, registry, sight, wake};
use crate::views::inbox::{self, Attention};
use crate::views::spending::{self, SpendReport};
use crate::views::status::{self, Situation};
use crate::views::{away, checkout, copies, headlines, packet, review, search};
use crate::work::handoff::{self, HandoffSummary};
use crate::work::task::{self, Preview, Raise, TaskDetail, TaskSummary};
use crate::work::worktree::{self, Removal, Worktree};
use crate::{admin::checkup, admin::tryout, sys::faults};

#[derive(Serialize, Deserialize, Type)]
pub struct Overview {
    pub projects: Vec<Project>,
    demo: bool,
    owner_away: bool,
    home: PathBuf,
}

operations! {
    // What the window's page may call, as well as the programs.
    page {
        // Projects and harnesses
        Window overview() -> Overview [Spans(&[Topic::Projects, Topic::Approvals])] = |c, estate| Ok(Overview { projects: project::projects(estate)?, demo: c.layout().is_stage, owner_away: approval::owner_is_away(estate)?, home: c.layout().user.home.clone() });
        Session plan_connect(folder: PathBuf) -> ConnectPlan [Reads, AnyHost] = |_, estate| connect::plan_connect(estate, &folder);
        Window connect(folder: PathBuf, harnesses: Vec<Harness>) -> Project [AnyHost] = |c| c.init(folder, harnesses).and_then(|it| it.problem.map_or(Ok(it.project), Err));
        Owner("disconnect a project") disconnect_project(project: ProjectId) -> Disconnected = |c, estate| c.must_not_be_demo().and_then(|()| disconnect::disconnect(estate, &project));
        Window reconnect_project(project: ProjectId) -> Project = |_, estate| connect::reconnect(estate, &project);
        Window set_project_watch_only(project: ProjectId, on: bool) -> () = |_, estate| project::set_project_watch_only(estate, &project, on);
        Session harnesses() -> Vec<HarnessFacts> [Reads, AnyHost] = |_, estate| harnesses::harnesses(estate);
        Window hooks_off() -> Vec<Error> [Spans(&[Topic::Projects])] = |_, estate| harnesses::hooks_off(estate);
        Session harness_capabilities(harness: Harness) -> Capabilities [Reads] = |_| Ok(watchbill_harness::adapter(harness).capabilities.clone());
        Window harness_version(harness: Harness) -> Option<String> [Reads, AnyHost] = |c| Ok(harnesses::version(c.layout(), harness));
        Window plan_harness(harness: Harness) -> HarnessPlan [Reads, AnyHost] = |_, estate| connect::plan_harness(estate, harness);
        Window plan_removal(harness: Harness) -> Vec<FileChange> [Reads, AnyHost] = |_, estate| connect::plan_removal(&estate.layout, harness);
        Window connect_harness(harness: Harness) -> Vec<PathBuf> [AnyHost] = |c, estate| c.must_not_be_demo().and_then(|()| connect::connect_harness(estate, harness));
        /// It needs no database, so it can't tell who calls. The command gate refuses it to a session.
        Session uninstall(harnesses: Vec<Harness>) -> Vec<PathBuf> [AnyHost] = |c| connect::uninstall(c.layout(), &harnesses);

        // The policy, the goal, the ledger and the records
        Window policy_file(project: ProjectId) -> PolicyFile [Reads] = |c, estate| crate::projects::policy::policy_file(estate, &c.project(&project)?);
        Session check_policy(text: String) -> () [Reads] = |_| Policy::parse(policy::FILE, &text).map(drop);
        Window save_policy(project: ProjectId, text: String, edited_from: Digest) -> PolicyFile = |c, estate| trust::save_policy(estate, c.window()?, &c.project(&project)?, &text, &edited_from);
        Window suggest_checks(project: ProjectId) -> Vec<Suggestion> [Reads] = |c, estate| crate::projects::policy::suggest_checks(estate, &c.project(&project)?);
        Session propose_commands(project: ProjectId) -> ProposedCommands [Reads] = |c, estate| crate::projects::policy::propose_commands(estate, &c.project(&project)?);
        Window tryout(project: ProjectId) -> Option<Tryout> [Reads] = |_, estate| tryout::tryout(estate, &project);
        Window try_commands(project: ProjectId, tried: ProjectCommands) -> () = |c, estate| tryout::try_commands(estate, c.window()?, &c.project(&project)?, &tried);
        Window cancel_tryout(project: ProjectId) -> () = |c, estate| tryout::cancel_tryout(estate, c.window()?, &c.project(&project)?);
        Window keep_commands(project: ProjectId, tried: ProjectCommands) -> () = |c, estate| tryout::keep_commands(estate, c.window()?, &c.project(&project)?, &tried);
        Owner("confirm or set the goal") goal(project: ProjectId) -> Goal [Reads] = |c, estate| goal::current(estate, &c.project(&project)?);
        /// Saving the file's own text confirms it.
        Owner("confirm or set the goal") save_goal(project: ProjectId, text: String, edited_from: Digest) -> Goal = |c, estate| c.must_be_at_owners_hand("confirm or set the goal").and_then(|()| journal::set_goal(estate, &c.project(&project)?, &text, &edited_from));
        Window ledger_page(project: ProjectId, kind: Option<EntryKind>, before: Option<i64>) -> Vec<Entry> [Reads] = |_, estate| ledger::ledger_page(estate, &project, kind, before);
        Session log(project: ProjectId, kind: EntryKind, text: String, evidence: Option<String>, goal: Option<String>) -> Entry = |c, estate| journal::log(estate, &c.caller(&project)?, Draft::new(kind, &text, evidence.as_deref())?.with_goal(goal.as_deref())?);
        Session packet(project: ProjectId, full: bool) -> String [Reads] = |c, estate| Ok(packet::gather(estate, &c.settled()?.caller(&project)?, if full { Size::Full } else { Size::Opening })?.as_str().to_owned());
        Session records(project: ProjectId) -> Vec<Record> [Reads] = |c, estate| record::records(estate, &c.project(&project)?.id);
        Session add_record(project: ProjectId, record: NewRecord) -> Record = |c, estate| journal::add_record(estate, &c.caller(&project)?, &record, c.is_at_owners_hand()?);
        Session rule_on_record(project: ProjectId, id: RecordId, ruling: Ruling, why: Option<String>) -> Record = |c, estate| journal::rule_on_record(estate, &c.caller(&project)?, id.as_str(), ruling, why.as_deref());

        // Sessions
        Window sessions() -> Vec<Session> [Spans(&[Topic::Sessions])] = |_, estate| registry::recent_sessions(estate);
        Window session_activity(id: SessionId) -> Vec<Activity> [Reads] = |_, estate| events::activity(estate, &id);
        Owner("rename a session") rename_session(id: SessionId, title: String) -> Session = |_, estate| registry::rename(estate, &id, &title);
        Owner("give a session a role") set_role(id: SessionId, role: String) -> Session = |_, estate| registry::set_role(estate, &id, &role);
        Window make_main(id: SessionId) -> Session = |c| c.set_role(id, MAIN.to_owned());
        Window set_session_watch_only(id: SessionId, on: bool) -> Session = |_, estate| registry::set_session_watch_only(estate, &id, on);
        Session lanes(project: Option<ProjectId>) -> Vec<Lane> [Spans(&[Topic::Lanes, Topic::Spend])] = |c, estate| lane::lanes(estate, c.scope()?.or(project.as_ref()));
        Window lane(id: LaneId) -> Lane [Reads] = |_, estate| lane::get(estate, &id);
        Window check_run(session: SessionId, name: String) -> Option<CheckRun> [Reads] = |_, estate| completion::check_run(estate, &session, &name);
        Session spend(project: ProjectId, days: u32) -> SpendReport [Reads] = |c, estate| spending::report(estate, &c.project(&project)?.id, days, c.actor()? == registry::Actor::Owner);
        Window launches() -> Vec<Launch> [Spans(&[Topic::Launches])] = |_, estate| launch::launches(estate);
        Window launch(project: ProjectId, session: NewSession) -> Launch = |c, estate| launching::launch(estate, c.window()?, &c.project(&project)?, &session);
        Window resume(id: SessionId) -> Launch = |c, estate| launch::resume(estate, c.settled()?.window()?, &id);
        Window dismiss_launch(id: LaunchId) -> () = |c, estate| launch::dismiss_launch(estate, c.window()?, &id);
        Window found_projects() -> Vec<FoundProject> [Reads, AnyHost] = |_, estate| history::found_projects(estate);
        /// `from` are folders that are gone, and that the owner says were the project's.
        Owner("import past sessions") import_history(project: ProjectId, from: Vec<PathBuf>) -> Import = |c, estate| { let import = history::import_history(estate, &project, &from, c.on_progress)?; c.copy_spend(project).map(|()| import) };
        Window imports() -> Vec<Import> [Spans(&[Topic::Imports, Topic::Projects])] = |_, estate| history::imports(estate);
        Window cancel_import(project: ProjectId) -> () = |_, estate| history::cancel_import(estate, &project);
        Owner("import past sessions") dismiss_import(project: ProjectId) -> () = |_, estate| history::dismiss_import(estate, &project);

        // Conversations, and steering a session
        Owner("read a conversation") conversation(id: SessionId, lane: Option<String>, at: PageAt) -> ConversationPage [Reads] = |_, estate| conversation::page(estate, &id, lane.as_deref(), &at);
        Owner("search conversations") search_conversations(phrase: String, project: Option<ProjectId>) -> ConversationHits [Reads, AnyHost] = |_, estate| conversation::search(estate, &phrase, project.as_ref());
        Owner("see what sessions have said") headlines() -> Vec<Headline> [Spans(&[Topic::Sessions, Topic::Headlines])] = |_, estate| headlines::headlines(estate);
        Window mark_read(id: SessionId) -> () [Reads] = |_, estate| headlines::mark_read(estate, &id);
        /// Takes back a rename.
        Window reset_title(id: SessionId) -> () = |_, estate| registry::reset_title(estate, &id);
        Window steering(id: SessionId) -> Steering [Reads] = |_, estate| steer::steering(estate, &id);
        Owner("reply to a session") reply(id: SessionId, text: String) -> OwnerReply = |c, estate| c.settle().and_then(|()| steer::reply(estate, &id, &text));
        /// Takes back one that is queued, or clears away one that was never delivered.
        Window withdraw_reply(id: MessageId) -> () = |_, estate| steer::withdraw(estate, &id);
        Window interrupt(id: SessionId) -> () = |c, estate| c.settle().and_then(|()| steer::interrupt(estate, &id));
        Window close_session(id: SessionId) -> () = |c, estate| c.settle().and_then(|()| steer::close(estate, &id));
        Window dismiss_session(id: SessionId) -> () = |c, estate| c.settle().and_then(|()| steer::dismiss(estate, &id));
        /// One answer for each of the card's `questions`.
        Window answer_prompt(id: ApprovalId, digest: Digest, answers: Vec<String>) -> Approval = |_, estate| steer::answer(estate, &id, &digest, answers);

        // Requests, leases and worktrees
        Window inbox() -> Inbox [Spans(&[Topic::Approvals])] = |_, estate| approval::inbox(estate);
        Window attention() -> Attention [Spans(&inbox::TOPICS)] = |_, estate| inbox::attention(estate);
        Window dismiss_from_inbox(key: String) -> () [AnyHost] = |_, estate| inbox::dismiss(estate, &key);
        Window older_requests(than: ApprovalId) -> Vec<Approval> [Reads] = |_, estate| approval::history(estate, Some(&than));
        Window decide(id: ApprovalId, digest: Digest, decision: Decision) -> Approval = |c, estate| decide::decide(estate, c.window()?, &id, &digest, &decision);
        Window owner_is_back() -> () [EveryHost] = |c, estate| approval::owner_is_back(estate, c.window()?);
        Window give_worktree(id: ApprovalId) -> Approval = |c, estate| collision::give_worktree(estate, c.window()?, &id);
        Window undo(id: ApprovalId, snapshot: String) -> Approval = |c, estate| undo::undo(estate, c.settled()?.window()?, &id, &snapshot);
        Window approve_always(id: ApprovalId, digest: Digest, permits: Vec<Permit>) -> Approval = |c, estate| decide::approve_always(estate, c.window()?, &id, &digest, &permits);
        Window standing_grants() -> Vec<StandingGrant> [Spans(&[Topic::Approvals])] = |_, estate| approval::standing_grants(estate);
        Window revoke_standing_grant(id: GrantId) -> () = |c, estate| approval::revoke_standing_grant(estate, c.window()?, &id);
        Session leases() -> Vec<Lease> [Spans(&[Topic::Leases])] = |c, estate| lease::leases(estate, c.scope()?);
        Window session_changes(id: SessionId, span: Span) -> SessionChanges [Reads] = |_, estate| review::changes(estate, &id, span);
        Window lines_changed() -> Vec<LinesChanged> [Reads, AnyHost] = |_, estate| review::lines_changed(estate);
        Session worktrees(project: ProjectId) -> Vec<Worktree> [Reads] = |c, estate| worktree::worktrees(estate, &c.project(&project)?);
        Window add_worktree(project: ProjectId, name: String) -> PathBuf = |c, estate| c.project(&project).and_then(|it| worktree::add_worktree(estate, &it, &name, &it.root));
        Window remove_worktree(project: ProjectId, path: PathBuf) -> Removal = |c, estate| worktree::remove_worktree(estate, c.settled()?.window()?, &c.project(&project)?, &path);

        // Restore points
        /// With `own`, only the points of that session's calls.
        Window timeline(of: CheckoutOf, own: bool, older_than: Option<PointId>) -> Timeline [Reads] = |_, estate| checkout::timeline(estate, &of, own, older_than);
        Window point_changes(project: ProjectId, point: PointId) -> PointChanges [Reads] = |_, estate| points::point_changes(estate, &project, point);
        /// `paths` are from the checkout's top. With none, it is everything.
        Owner("rewind") preview_rewind(project: ProjectId, point: PointId, paths: Vec<PathBuf>) -> Rewind [Reads] = |c, estate| undo::preview(estate, &c.project(&project)?, point, &paths);
        /// With `shown`, the digest of a preview, it does what that showed or nothing.
        Owner("rewind") rewind(project: ProjectId, point: PointId, paths: Vec<PathBuf>, shown: Option<Digest>) -> Rewind = |c, estate| undo::rewind(estate, &c.settled()?.project(&project)?, point, &paths, shown.as_ref());

        // Peers and advice
        Session peers(filter: PeerFilter) -> PeerPage [Reads, AnyHost] = |c, estate| peer::peers(estate, &c.actor()?, c.standing_in(), &filter);
        Session peer(id: SessionId) -> Consultation [Reads] = |c, estate| peer::consult_for(estate, &c.actor()?, c.standing_in(), id.as_str());
        Window overlaps() -> Vec<Overlap> [Spans(&[Topic::Peers, Topic::Handoffs])] = |_, estate| peer::overlaps(estate);
        Owner("list all messages") messages(session: Option<SessionId>) -> Vec<Message> [Spans(&[Topic::Messages])] = |_, estate| message::messages(estate, session.as_ref());
        Window answer_question(id: ApprovalId, digest: Digest, answer: String) -> Message = |c, estate| message::answer_question(estate, c.window()?, &id, &digest, &answer);
        Window advice_settings() -> AdviceSettings [Reads] = |_, estate| advice::advice_settings(estate);
        Window grant_advice(id: ApprovalId, digest: Digest) -> () = |c, estate| advice::grant_advice(estate, c.window()?, &id, &digest);
        Window revoke_advice(session: SessionId) -> () = |c, estate| advice::revoke_advice(estate, c.window()?, &session);

        // Handoffs
        Session handoffs() -> Vec<HandoffSummary> [Spans(&[Topic::Handoffs])] = |c, estate| handoff::handoffs(estate, c.scope()?);
        Session handoff(id: HandoffId) -> Handoff [Reads] = |c, estate| handoff::show(estate, &c.actor()?, &id);
        Session draft_handoff(source: SessionId) -> Handoff = |c, estate| handoff::draft_handoff(estate, &c.actor()?, &source);
        Window write_handoff(id: HandoffId, section: SectionName, text: String) -> Handoff = |_, estate| handoff::write_handoff(estate, &id, section, &text);
        Window tick_handoff(id: HandoffId, key: String, included: bool) -> Handoff = |_, estate| handoff::tick_handoff(estate, &id, &key, included);
        Session seal_handoff(id: HandoffId, previewed: Option<Digest>) -> Handoff = |c, estate| handoff::seal_handoff(estate, &c.actor()?, &id, previewed.as_ref());
        Owner("reopen a handoff") reopen_handoff(id: HandoffId) -> Handoff = |_, estate| handoff::reopen_handoff(estate, &id);
        Window approve_rotation(id: HandoffId, previewed: Digest, heir: Heir) -> Handoff = |c, estate| handoff::approve_rotation(estate, c.settled()?.window()?, &id, &previewed, &heir);
        Window choose_successor(id: HandoffId, heir: Heir) -> Handoff = |c, estate| handoff::choose_successor(estate, c.settled()?.window()?, &id, &heir);
        Owner("cancel a handoff") cancel_handoff(id: HandoffId) -> Handoff = |_, estate| handoff::cancel_handoff(estate, &id);

        // Tasks
        Session tasks() -> Vec<TaskSummary> [Spans(&[Topic::Tasks, Topic::Sessions, Topic::Leases, Topic::Policy])] = |c, estate| task::tasks(estate, c.scope()?);
        Session task(project: ProjectId, id: String) -> TaskDetail [Reads] = |c, estate| task::detail(estate, &c.project(&project)?.id, &id);
        Window task_changes(project: ProjectId, id: String, attempt: u32) -> Changes [Reads] = |_, estate| task::task_changes(estate, &project, &id, attempt);
        Window verifier_output(project: ProjectId, id: String) -> String [Reads] = |_, estate| task::verifier_output(estate, &project, &id);
        Window preview_task(project: ProjectId, draft: TaskDraft, worker: Worker, receiver: Option<SessionId>) -> Preview [Reads] = |c, estate| task::preview_task(estate, &c.caller(&project)?, &draft, &worker, receiver.as_ref().map(SessionId::as_str));
        Window add_task(project: ProjectId, draft: TaskDraft) -> Task = |c, estate| task::add_task(estate, &c.caller(&project)?, &draft);
        Window default_verifier(project: ProjectId) -> Option<String> [Reads] = |_, estate| task::default_verifier(estate, &project);
        /// The draft's outcome is a Markdown list, and its other fields hold for each item.
        Window preview_task_list(project: ProjectId, draft: TaskDraft) -> Vec<Task> [Reads] = |c, estate| task::preview_tasks(estate, &c.caller(&project)?, &task::pasted(&draft)?);
        Window add_task_list(project: ProjectId, draft: TaskDraft) -> Vec<Task> = |c| c.add_tasks(project, task::pasted(&draft)?);
        Window task_draft(project: ProjectId, id: String) -> TaskDraft [Reads] = |_, estate| task::task_draft(estate, &project, &id);
        Window preview_edit(project: ProjectId, id: String, draft: TaskDraft) -> Task [Reads] = |c, estate| task::preview_edit(estate, &c.caller(&project)?, &id, &Edit::whole(draft));
        Window edit_task(project: ProjectId, id: String, draft: TaskDraft) -> Task = |c, estate| task::edit_task(estate, &c.settled()?.caller(&project)?, &id, &Edit::whole(draft));
        Window own_work(session: SessionId) -> Option<task::OwnWork> [Reads] = |_, estate| task::own_work(estate, &session);
        Owner("make a task of a session's work") adopt_work(session: SessionId, draft: TaskDraft) -> Task = |c, estate| c.settled()?.must_be_at_owners_hand("make a task of a session's work").and_then(|()| task::adopt_work(estate, &sight::session(estate, session.as_str())?, &draft));
        Window task_conditions(project: ProjectId, id: String, worker: Worker, receiver: Option<SessionId>) -> Vec<Condition> [Reads] = |c, estate| task::task_conditions(estate, &c.project(&project)?, &id, &worker, receiver.as_ref().map(SessionId::as_str));
        Window send_task(project: ProjectId, id: String, worker: Worker, receiver: Option<SessionId>) -> Task = |c, estate| task::send_task(estate, c.settled()?.window()?, &project, &id, &worker, receiver.as_ref().map(SessionId::as_str));
        Session recall_task(project: ProjectId, id: String) -> Task = |c, estate| task::recall_task(estate, &c.caller(&project)?, &id);
        Window audit_task(project: ProjectId, id: String) -> Task = |_, estate| task::ask_for_audit(estate, &project, &id);
        Window cancel_task_run(project: ProjectId, id: String) -> () = |c, estate| task::cancel_task_run(estate, c.window()?, &project, &id);
        Session review_task(project: ProjectId, id: String, passed: bool, note: Option<String>, commit: Option<String>) -> Task = |c, estate| task::review_task(estate, &c.caller(&project)?, &id, passed, note.as_deref(), commit.as_deref());
        Window accept_task(project: ProjectId, id: String, waiver: Option<String>) -> Task = |c, estate| task::accept_task(estate, c.window()?, &project, &id, waiver.as_deref());
        Session correct_task(project: ProjectId, id: String, correction: Correction) -> Task = |c, estate| task::correct_task(estate, &c.speaker(&project)?, &id, &correction);
        /// Past the policy's number of attempts, it takes the window.
        Session retry_task(project: ProjectId, id: String, note: Option<String>) -> Task = |c, estate| task::retry_task(estate, c.settled()?.window().ok(), &c.speaker(&project)?, &id, note.as_deref());
        Window send_task_again(project: ProjectId, id: String, note: Option<String>) -> Task = |c, estate| recover::send_task_again(estate, c.window()?, &project, &id, note.as_deref());
        Session raise_task(project: ProjectId, id: String, raise: Raise) -> Task = |c, estate| task::raise_task(estate, &c.caller(&project)?, &id, &raise);
        Owner("stop a task") stop_task(project: ProjectId, id: String) -> Task = |c, estate| task::stop_task(estate, &c.caller(&project)?, &id);
        Window integrate_task(project: ProjectId, id: String, method: Landing) -> Task = |c, estate| task::integrate_task(estate, c.window()?, &project, &id, method);
        Session recover(project: ProjectId) -> Situation = |c, estate| recover::recover(estate, &c.caller(&project)?);

        // Pull requests
        Window pull_request(project: ProjectId, id: String) -> PullRequestView [Reads] = |_, estate| pull_request::view(estate, &project, &id);
        /// Where it would go. A refusal says what would keep it from being opened.
        Window pull_request_route(project: ProjectId, id: String) -> PullRequestRoute [Reads] = |_, estate| pull_request::foresee(estate, &project, &id);
        Owner("look at a pull request") look_at_pull_request(project: ProjectId, id: String) -> PullRequestView = |c, estate| pull_request::look_now(estate, &c.settled()?.project(&project)?.id, &id);
        Window send_pull_request_feedback(project: ProjectId, id: String, feedback: Feedback) -> Task = |c, estate| pull_request::send_feedback(estate, c.window()?, &project, &id, &feedback);

        // The queue
        Session queue(project: ProjectId) -> QueueView [Reads] = |c, estate| queue::view(estate, &c.project(&project)?);
        /// It starts workers, and can land their work. A run that is begun outside the window ends with its process.
        Owner("run the queue") run_queue(project: ProjectId, options: QueueOptions) -> () = |c, estate| c.must_be_at_owners_hand("run the queue").and_then(|()| queue::start(estate, &c.project(&project)?, &options, c.window().is_err()));
        Owner("pause the queue") pause_queue(project: ProjectId) -> () = |_, estate| queue::pause(estate, &project);

        // Across projects
        Owner("search all projects' records") search(search: Search) -> SearchPage [Reads, AnyHost] = |_, estate| search::find(estate, &search);
        Window owner_looks(is_opening: bool) -> Option<AwaySummary> [Reads, AnyHost] = |c, estate| settle::owner_looks(estate, c.window()?, is_opening);
        Window dismiss_away(shown_until: Timestamp) -> Option<AwaySummary> [AnyHost] = |c, estate| away::dismiss_away(estate, c.window()?, shown_until);

        // Checkups, storage and preferences
        Window faults() -> Vec<Fault> [Spans(&[Topic::Faults])] = |c| Ok(faults::recent(c.layout()));
        Window dismiss_faults() -> () [EveryHost] = |c| faults::dismiss(c.layout());
        Session doctor(folder: Option<PathBuf>) -> Checkup [Reads, AnyHost] = |c| Ok(checkup::doctor(c.layout(), folder.as_deref()));
        Window repair() -> () [AnyHost] = |_, estate| connect::repair(estate);
        Session evaluate(project: ProjectId) -> Checkup [Reads] = |c, estate| checkup::eval(estate, &c.caller(&project)?);
        Session storage() -> Storage [Reads, AnyHost] = |_, estate| storage::overview(estate);
        Owner("make a backup") back_up(to: Option<PathBuf>) -> Backup [AnyHost] = |_, estate| storage::back_up(estate, to.as_deref());
        Owner("set how long activity is kept") set_activity_days(days: u32) -> () [AnyHost] = |_, estate| storage::set_activity_days(estate, days);
        Owner("remove a project's data") holdings(project: ProjectId) -> Holdings [Reads] = |_, estate| storage::holdings(estate, &project);
        Owner("remove a project's data") forget_project(project: ProjectId) -> Holdings = |_, estate| storage::forget(estate, &project);
    }

    // What only the programs call: the command line, the MCP server and the desktop shell.
    programs {
        /// Notices what no hook announces.
        Session settle() -> () = |_, estate| settle::settle(estate);
        Session pick_up_edits(project: ProjectId) -> () = |c, estate| settle::pick_up_edits(estate, &c.project(&project)?);
        Session init(folder: PathBuf, harnesses: Vec<Harness>) -> Connected = |c, estate| c.must_not_be_demo().and_then(|()| connect::connect(estate, &folder, &harnesses));
        /// With the `laws` of the policy, if there was one to trust.
        Owner("trust a policy") init_trusting(folder: PathBuf, harnesses: Vec<Harness>) -> (Connected, Option<Vec<String>>) = |c, estate| c.must_not_be_demo().and_then(|()| connect::connect_trusting(estate, &folder, &harnesses));
        Owner("install the hooks again") reinstall_hooks() -> () = |_, estate| connect::reinstall_hooks(estate);
        Session suggested_harnesses() -> Vec<Harness> = |c| Ok(harnesses::suggested(c.layout()));
        Session hooks_off_in(project: Project) -> Vec<Error> = |_, estate| harnesses::hooks_off_in(estate, &project, None);
        Owner("list every project") projects() -> Vec<Project> = |_, estate| project::projects(estate);
        Owner("disconnect a project or remove its data") project_named(name: PathBuf) -> Project = |_, estate| storage::project_named(estate, &name);
        Session check(command: String, folder: PathBuf) -> Judgement = |c| Ok(gate::check(&command, &c.layout().place(&folder, &c.policy_around(&folder)?)));
        Session ledger(project: ProjectId) -> Vec<Entry> = |c, estate| ledger::entries(estate, &c.project(&project)?.id);
        Session approvals(project: ProjectId) -> Vec<Approval> = |c, estate| approval::approvals(estate, &c.project(&project)?.id);

        /// Even if its repository, or the folder itself, has been deleted.
        Owner("see restore points") checkout_around(folder: PathBuf) -> (Project, PathBuf) = |_, estate| moved::checkout_around(estate, &folder);
        Owner("see restore points") points(project: ProjectId, checkout: PathBuf, session: Option<SessionId>) -> Timeline = |c, estate| points::timeline(estate, &c.project(&project)?, &checkout, session.as_ref(), None, u32::MAX);
        Owner("rewind") must_stay_in(project: ProjectId, point: PointId, checkout: PathBuf) -> () = |c, estate| undo::must_stay_in(estate, &c.project(&project)?, point, &checkout);
        Owner("rewind") give_commits(project: ProjectId, point: PointId) -> () = |c, estate| undo::give_commits(estate, &c.project(&project)?, point);

        Owner("search all projects' records") pick_up_all_edits() -> () = |_, estate| settle::pick_up_all_edits(estate);
        Session session(exact: String) -> Session = |c, estate| sight::session_for(estate, &c.actor()?, &exact);
        Session session_title(id: SessionId) -> String = |c, estate| sight::title_as_seen_by(estate, &c.actor()?, &id);
        Session project_sessions(project: ProjectId) -> Vec<Session> = |c, estate| c.as_of_now(&project, registry::sessions(estate, &project)?);
        Session setup(project: ProjectId) -> Vec<Session> = |c, estate| c.as_of_now(&project, registry::setup(estate, &c.settled()?.project(&project)?.id)?);
        Window terminal_arguments(launch: LaunchId) -> Vec<String> [Reads] = |_, estate| launch::attach_arguments(estate, &launch);
        Window checkout_folder(checkout: CheckoutOf) -> PathBuf [Reads] = |_, estate| checkout::folder_of(estate, &checkout);
        Owner("read the window's settings") preference(which: Preference) -> Option<Value> = |_, estate| preferences::get(estate, which);
        Window set_preference(which: Preference, value: Value) -> () = |_, estate| preferences::set(estate, which, &value);
        Window keep_adviser(adviser: Option<Adviser>) -> () = |c, estate| advice::set_adviser(estate, c.window()?, adviser);
        Window begin_advice(peer: SessionId, question: String) -> AdviceRequest = |c, estate| advice::begin_advice(estate, c.window()?, &peer, &question);
        Window begin_summary(id: HandoffId) -> AdviceRequest = |c, estate| handoff::begin_summary(estate, c.window()?, &id);
        Window keep_summary(id: HandoffId, advice: Advice) -> Handoff = |_, estate| handoff::keep_summary(estate, &id, &advice);
        Window take_advice_requests() -> Vec<AdviceRequest> = |c, estate| advice::take_advice_requests(estate, c.window()?);
        Window finish_advice(id: ApprovalId, reply: std::result::Result<Value, CallFailure>) -> Advice = |c, estate| advice::finish_advice(estate, c.window()?, &id, reply);

        Session publish(project: ProjectId, subject: Option<String>, state: Option<Value>) -> (Session, Published) = |c, estate| peer::publish(estate, &c.caller(&project)?, subject.as_deref(), state);
        Session send_letter(project: ProjectId, to: String, letter: MessageDraft) -> Message = |c, estate| message::send_message(estate, &c.caller(&project)?, &to, letter);
        Session message(id: MessageId) -> Message = |c, estate| message::show(estate, &c.actor()?, &id);
        Session fetch_message(project: ProjectId, id: MessageId) -> Message = |c, estate| message::fetch_message(estate, &c.caller(&project)?, &id);
        Session acknowledge_message(project: ProjectId, id: MessageId) -> Message = |c, estate| message::acknowledge_message(estate, &c.caller(&project)?, &id);
        Window offered_peers() -> Vec<Candidate> [Spans(&[Topic::Sessions, Topic::Peers, Topic::Projects])] = |_, estate| peer::far::offer(estate);
        Window keep_far_peers(from: String, peers: Vec<Candidate>) -> () [Reads] = |_, estate| peer::far::keep_peers(estate, &from, &peers);
        /// Every other host, with whether it answers.
        Window keep_far_hosts(hosts: Vec<(String, bool)>) -> () [Reads] = |_, estate| peer::far::keep_hosts(estate, hosts);
        /// When it changes, they all have to be brought again.
        Window far_peers_dropped_at() -> Option<Timestamp> [Spans(&[Topic::Projects])] = |_, estate| peer::far::dropped_at(estate);
        Window offered_messages() -> MessageOffer [Spans(&[Topic::Messages])] = |_, estate| message::far::offer(estate);
        Window take_message(message: Message, projects: Vec<ProjectId>) -> () [Reads] = |_, estate| message::far::take_message(estate, &message, &projects);
        Window take_reports(from: String, reports: Vec<DeliveryReport>) -> () [Reads] = |_, estate| message::far::take_reports(estate, &from, &reports);
        Session await_advice(project: ProjectId, peer: String, question: String) -> Advice = |c, estate| advice::ask_advice(estate, &c.caller(&project)?, &peer, &question);

        Session add_to_handoff(project: ProjectId, section: SectionName, text: String) -> Handoff = |c, estate| handoff::add_to_handoff(estate, &c.caller(&project)?, section, &text);
        Session fetch_handoff(project: ProjectId, id: HandoffId) -> Framed = |c, estate| handoff::fetch_handoff(estate, &c.caller(&project)?, &id);
        Session acknowledge_handoff(project: ProjectId, id: HandoffId, digest: Digest) -> Handoff = |c, estate| handoff::acknowledge_handoff(estate, &c.caller(&project)?, &id, &digest);
        Window expect_handoff(handoff: Handoff) -> Vec<String> = |c, estate| handoff::expect_handoff(estate, c.window()?, handoff);
        Window send_handoff(id: HandoffId, previewed: Digest, heir: Heir, to: Crossing) -> () = |c, estate| handoff::send_handoff(estate, c.settled()?.window()?, &id, &previewed, &heir, to);
        Window open_moves() -> Vec<HandoffSummary> [Spans(&[Topic::Handoffs])] = |_, estate| handoff::open_moves(estate);
        Window move_stands(ticket: String, host: String) -> Option<HandoffSummary> [Reads] = |_, estate| handoff::move_stands(estate, &ticket, &host);
        Window hear_of_move(ticket: String, host: String, other: Option<HandoffSummary>) -> Option<HandoffSummary> [Reads] = |_, estate| handoff::hear_of_move(estate, &ticket, &host, other.as_ref());
        Window read_move(ticket: String, host: String, offset: u32) -> String [Reads] = |_, estate| handoff::read_move(estate, &ticket, &host, offset);
        Window write_move(ticket: String, host: String, offset: u32, piece: String) -> Option<u32> [Reads] = |_, estate| handoff::write_move(estate, &ticket, &host, offset, &piece);

        Session status(project: ProjectId) -> Situation = |c, estate| status::status(estate, &c.settled()?.caller(&project)?);
        Session task_summary(task: Task) -> TaskSummary = |c, estate| c.project(&task.project).and_then(|_| task::task_summary(estate, &task));
        Session add_task_file(project: ProjectId, file: PathBuf) -> task::Added = |c, estate| task::add_task_file(estate, &c.caller(&project)?, &file, c.is_at_owners_hand()?);
        Session add_tasks(project: ProjectId, drafts: Vec<TaskDraft>) -> Vec<Task> = |c, estate| task::add_tasks(estate, &c.caller(&project)?, &drafts, c.is_at_owners_hand()?);
        Owner("edit a task") edit_task_file(project: ProjectId, id: String, file: PathBuf) -> Task = |c, estate| c.settled()?.must_be_at_owners_hand("edit a task").and_then(|()| task::edit_task_file(estate, &c.caller(&project)?, &id, &file));
        Session delegate_task(project: ProjectId, id: String, to: String, receiver: Option<String>) -> Task = |c, estate| task::delegate_task(estate, &c.settled()?.caller(&project)?, &id, &to, receiver.as_deref());
        Session fetch_task(project: ProjectId, id: String) -> Framed = |c, estate| task::fetch_task(estate, &c.caller(&project)?, &id);
        Session claim_task(project: ProjectId, id: String, digest: Digest) -> Task = |c, estate| task::claim_task(estate, &c.caller(&project)?, &id, &digest);
        Session report_task(project: ProjectId, id: String, result: ReportResult, summary: String) -> Task = |c, estate| task::report_task(estate, &c.caller(&project)?, &id, result, &summary);
        Owner("run the queue") turn_queue(project: ProjectId) -> QueueView = |c, estate| queue::turn_here(estate, &c.settled()?.project(&project)?);
        Window start_queue_keeper() -> () = |_, estate| keeper::start_if_needed(estate);
        Owner("run the queue") keep_queues() -> () = |_, estate| keeper::keep(estate);
        Session audit_and_wait(project: ProjectId, id: String) -> Audit = |c, estate| task::audit_task(estate, &c.caller(&project)?, &id);
        Session wait_for_audit(project: ProjectId, id: String) -> Task = |c, estate| task::wait_for_audit(estate, &c.project(&project)?.id, &id);

        Owner("read what happened across projects") away(since: Option<Timestamp>) -> AwaySummary = |c, estate| c.settle().and_then(|()| away::since(estate, since));
        Session backups() -> Vec<Backup> = |c| Ok(storage::backups(c.layout()));
        /// It works where the database can't say who calls, so it refuses a session itself.
        Session restore(file: Option<PathBuf>) -> Restored = |c| storage::restore(c.layout(), file.as_deref());
        Owner("export all projects' records") export(file: Option<PathBuf>) -> u64 = |_, estate| storage::export(estate, file.as_deref());

        // The work of processes that Watchbill starts, which can be beneath a session's.
        Session run_start(project: ProjectId, id: String, harness: Harness) -> () = |_, estate| queue::run_start(estate, &project, &id, harness);
        Session run_audit(project: ProjectId, id: String, since: Timestamp) -> () = |_, estate| task::run_audit(estate, &project, &id, since);
        Session run_integration(project: ProjectId, id: String) -> () = |_, estate| integration::run_integration(estate, &project, &id);
        Session run_tryout(project: ProjectId) -> () = |_, estate| tryout::run_tryout(estate, &project::get(estate, &project)?);
        Session adopt_worktree(project: ProjectId, checkout: PathBuf) -> () = |_, estate| moved::must_be_checkout(estate, &project, &checkout).and_then(|it| worktree::adopt(estate, &it, &checkout));
        Session run_background_checks(session: SessionId) -> () = |_, estate| completion::run_background_checks(estate, &session);
        Session take_point(project: ProjectId, checkout: PathBuf) -> () = |_, estate| moved::must_be_checkout(estate, &project, &checkout).and_then(|it| points::take_point(estate, &it, &checkout, &Label::OUTSIDE).map(drop));
        Session thin_points(project: ProjectId) -> () = |_, estate| undo::thin(estate, &project::get(estate, &project)?);
        Session run_upkeep() -> () = |_, estate| storage::run_upkeep(estate);
        Session wake(id: SessionId) -> () = |_, estate| wake::wake(estate, &id);
        Session copy_spend(project: ProjectId) -> () = |_, estate| copies::copy_spend(estate, &project::get(estate, &project)?);
    }
}

impl Client<'_> {
    /// Refuses now what an operation would refuse for want of authority, before the steps that lead up to it.
    pub fn may(&self, name: &str) -> Result<()> {
        AUTHORITIES.iter().filter(|it| it.0 == name).try_for_each(|it| self.must_have(it.1))
    }

    /// A preference, or its default where none is kept.
    pub fn preferred<T: DeserializeOwned + Default>(&self, which: Preference) -> Result<T> {
        let kept = self.preference(which)?.map(serde_json::from_value).transpose();
        kept.map(Option::unwrap_or_default).map_err(Error::internal)
    }

    pub fn prefer(&self, which: Preference, value: &impl Serialize) -> Result<()> {
        self.set_preference(which, serde_json::to_value(value).map_err(Error::internal)?)
    }

    fn standing_in(&self) -> Option<&ProjectId> {
        self.standing().ok().map(|it| &it.project.id)
    }

    fn settled(&self) -> Result<&Self> {
        self.settle().map(|()| self)
    }

    fn as_of_now(&self, project: &ProjectId, mut sessions: Vec<Session>) -> Result<Vec<Session>> {
        let estate = self.estate()?;
        completion::update_gates(estate, &self.project(project)?, &mut sessions).map(|()| sessions)
    }

    /// Asking makes no estate where there is none.
    fn policy_around(&self, folder: &std::path::Path) -> Result<Policy> {
        if !open::exists(self.layout()) {
            return Ok(Policy::default());
        }
        let estate = self.estate()?;
        crate::projects::policy::policy_around(estate, folder)
    }
}
