import {
  Anchor,
  ArrowRight,
  ArrowRightLeft,
  Ban,
  Check,
  CircleSlash,
  Download,
  Eye,
  EyeOff,
  Folder,
  GitBranch,
  History,
  Lock,
  type LucideIcon,
  MessageSquare,
  PanelRight,
  PanelsTopLeft,
  Pencil,
  Play,
  Plus,
  Sparkles,
  Tag,
  Trash2,
  TrendingUp,
  Undo2,
  Users,
} from "lucide-react";
import type {
  Approval,
  CheckoutOf,
  HandoffSummary,
  Project,
  TaskDetail,
  TaskSummary,
  Worktree,
} from "../../bindings";
import type { Target } from "../../design/targets";
import { JUMP, OPENERS, whyNoOpener, whyNoPane } from "../../entities/opener/openers";
import { fullName, statusLook } from "../../entities/session/status";
import { isHeldByLimit } from "../../entities/session/stop";
import { lookOf } from "../../entities/task/states";
import { jumpToPane, openCheckout } from "../../estate/desktop";
import { hostOf, idOn, whyOnlyHere, withHost } from "../../estate/hosts";
import { setProjectWatchOnly } from "../../estate/projects";
import { setSessionWatchOnly, type TitledSession } from "../../estate/sessions";
import type { Move } from "../../navigation/place";
import { placeOf } from "../../navigation/tasks";
import { isOver } from "../../screens/handoffs/StateBadge";
import { KINDS } from "../../screens/inbox/kinds";
import { likelyOffers, offersFor } from "../../screens/tasks/page/offers";
import type { Entry } from "./entry";
import { settings } from "./general";

/** Makes the entries that lead to a target at `place`. */
function at(place: Move): (label: string, icon: LucideIcon, ...intent: Target[]) => Entry {
  return (label, icon, ...intent) => ({ label, icon, place: { ...place, intent } });
}

function openers(checkout: CheckoutOf): Entry[] {
  return OPENERS.map(({ opener, label, icon }) => ({
    label,
    icon,
    disabledBecause: whyNoOpener(checkout),
    run: () => openCheckout(checkout, opener),
  }));
}

function watchOnly(isOn: boolean, set: (on: boolean) => Promise<unknown>): Entry {
  const label = isOn ? "End Watch only" : "Set to Watch only";
  return { label, icon: isOn ? EyeOff : Eye, run: () => set(!isOn) };
}

export function sessionEntry(session: TitledSession): Entry {
  const { id, status, fence } = session;
  const place: Move = { screen: "Sessions", session: id };
  const [to, amongPeers] = [at(place), at({ screen: "Peers", item: id, within: session.project })];
  const whileLive = (): Entry[] => [
    to("Reply…", MessageSquare, "tab Conversation", "reply"),
    to("Close…", CircleSlash, "close session"),
    to("Change the role…", Tag, "tab Details", "role"),
    {
      ...to("Make MAIN", Anchor, "tab Details", "make main"),
      disabledBecause: session.role === "MAIN" && "MAIN already",
    },
    { ...watchOnly(session.watch_only, (on) => setSessionWatchOnly(id, on)), place },
    amongPeers("Show among peers", Users),
    { ...amongPeers("Ask a model…", Sparkles, `ask ${id}`), disabledBecause: whyOnlyHere(id) },
  ];
  const handOff = isHeldByLimit(session, Date.now()) ? "Hand off to another harness…" : "Hand off…";
  const actions = [
    to("Rename…", Pencil, "rename"),
    ...openers({ of: "session", id }),
    {
      label: JUMP,
      icon: PanelsTopLeft,
      disabledBecause: whyNoPane(session),
      run: () => jumpToPane(id),
    },
    to(fence ? "See its handoff" : handOff, ArrowRightLeft, "hand off"),
    ...(status === "CLOSED" ? [to("Resume", Play, "resume")] : whileLive()),
    ...tabs(place, "Conversation", "Changes", "Timeline", "Terminal", "Activity", "Details"),
  ];
  return {
    id,
    label: withHost(fullName(session), id),
    icon: statusLook(session).icon,
    aside: statusLook(session).label,
    place,
    actions,
  };
}

function tabs(place: Move, ...names: string[]): Entry[] {
  return names.map((name) => at(place)(`Show its ${name} tab`, PanelRight, `tab ${name}`));
}

/** `detail` is at hand only for the task whose page is open. */
export function taskEntry(task: TaskSummary, detail: TaskDetail | undefined): Entry {
  const { id, project, state, standing } = task;
  const place = placeOf(task);
  const to = at(place);
  const offers = (detail ? offersFor(detail) : likelyOffers(task)).filter(({ label }) => !label);
  const isOnItsWay = standing === "RUNNING" && (state === "READY" || state === "PENDING");
  const actions = [
    ...offers.map(({ act, disabledBecause }) => ({ ...to(act, ArrowRight, `act ${act}`), disabledBecause })),
    ...(isOnItsWay ? [to("Recall", Undo2, "tab Overview", "act Recall")] : []),
    ...(state === "READY" && !isOnItsWay ? [to("Delegate", ArrowRight, "tab Overview", "act Delegate")] : []),
    ...(task.attempts > 0 ? openers({ of: "task", project, id }) : []),
    ...(standing === "DONE"
      ? []
      : [to("Raise model or budget…", TrendingUp, "raise"), to("Stop…", Ban, "stop")]),
    ...tabs(place, "Overview", "Changes", "Report", "Attempts", "Task"),
  ];
  const { icon, label: aside } = lookOf(task);
  return {
    id: `${id} ${project}`,
    label: withHost(`${id} ${task.title}`, project),
    icon,
    aside,
    place,
    actions,
  };
}

export function handoffEntry({ id, project, source_title, state }: HandoffSummary): Entry {
  const place: Move = { screen: "Handoffs", item: id, within: project };
  const to = at(place);
  const actions = [
    ...(state === "DRAFT" ? [to("Seal", Lock, "seal")] : []),
    ...(state === "DRAFT" || state === "SEALED" ? [to("Approve rotation", Check, "approve rotation")] : []),
    to("Export as Markdown…", Download, "export"),
    ...(isOver(state) ? [] : [to("Cancel…", Ban, "cancel handoff")]),
  ];
  return { id, label: withHost(`Handoff from ${source_title}`, id), icon: ArrowRightLeft, place, actions };
}

export function cardEntry({ id, kind, act, asker }: Approval): Entry {
  const label = `Review to ${kind === "loss" ? "restore or leave" : "approve or deny"}: ${act}`;
  return {
    ...at({ screen: "Inbox" })(label, KINDS[kind].icon, `card ${id}`),
    id,
    aside: withHost(asker, id),
  };
}

export function undoEntry({ id, kind, act, asker }: Approval): Entry {
  const label = `Review to ${kind === "loss" ? "restore" : "undo"}: ${act}`;
  return { ...at({ screen: "Inbox" })(label, Undo2, `card ${id}`), id, aside: withHost(asker, id) };
}

function timelineOf(checkout: string): Entry {
  return {
    label: "Timeline and rewind…",
    icon: History,
    place: settings("projects", `timeline ${checkout}`),
  };
}

export function projectEntry({ id, name, watch_only, is_git }: Project): Entry {
  const actions = [
    ...openers({ of: "project", id }),
    timelineOf(id),
    watchOnly(watch_only, (on) => setProjectWatchOnly(id, on)),
    ...(is_git
      ? [{ label: "Add a worktree…", icon: Plus, place: settings("projects", `new worktree ${id}`) }]
      : []),
    { label: "Import past sessions", icon: History, place: settings("projects", `import ${id}`) },
    { label: "Remove its data…", icon: Trash2, place: settings(idOn(hostOf(id), "storage"), `remove ${id}`) },
  ];
  return { id, label: withHost(name, id), icon: Folder, place: { project: id, session: null }, actions };
}

export function worktreeEntry({ id: own, path, head }: Worktree, project: Project): Entry {
  // It is made from its path, which two hosts can share.
  const id = idOn(hostOf(project.id), own);
  const actions = [
    ...openers({ of: "worktree", project: project.id, id: own }),
    timelineOf(id),
    { label: "Remove…", icon: Trash2, place: settings("projects", `remove ${id}`) },
  ];
  const label = `Worktree ${head.branch ?? path}`;
  return {
    id,
    label,
    icon: GitBranch,
    aside: withHost(project.name, project.id),
    place: settings("projects"),
    actions,
  };
}
