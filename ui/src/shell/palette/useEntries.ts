import { useQueries, useQueryClient } from "@tanstack/react-query";
import { FlaskConical, Layers, Plus, Server } from "lucide-react";
import type { Overview, TaskDetail } from "../../bindings";
import { worktreesOf } from "../../estate/checkouts";
import { useDemoSwitch } from "../../estate/desktop";
import { useFaults } from "../../estate/faults";
import { useHandoffs } from "../../estate/handoffs";
import { useHarnesses } from "../../estate/harnesses";
import { useInbox } from "../../estate/inbox";
import { useSessions } from "../../estate/sessions";
import { taskDetailKey, useTasks } from "../../estate/tasks";
import { showHostDialog } from "../../navigation/hostDialog";
import { useNavigation } from "../../navigation/place";
import { isOver } from "../../screens/handoffs/StateBadge";
import { hasExpired } from "../../screens/inbox/expiry";
import { unfolded } from "../../screens/sessions/fold";
import type { Entry, Group } from "./entry";
import { LEDGER_ENTRIES, SCREEN_ENTRIES, settingsEntries, windowEntries } from "./general";
import {
  cardEntry,
  handoffEntry,
  projectEntry,
  sessionEntry,
  taskEntry,
  undoEntry,
  worktreeEntry,
} from "./subjects";

/** All that the palette offers, and the entry of what is open on the screen. */
export function useEntries(overview: Overview, isSearching: boolean): { groups: Group[]; open?: Entry } {
  const { place } = useNavigation();
  const client = useQueryClient();
  const openId = place.screen === "Sessions" ? place.session : place.item;
  // A closed one can be resumed or handed off. It comes last, since a live one may have its title.
  const sessions = unfolded(useSessions().data ?? [], openId, Date.now())
    .filter(({ id, status }) => isSearching || status !== "CLOSED" || id === openId)
    .toSorted((a, b) => Number(a.status === "CLOSED") - Number(b.status === "CLOSED"));
  const tasks =
    useTasks().data?.filter(
      ({ id, project, standing }) => standing !== "DONE" || `${id} ${project}` === openId,
    ) ?? [];
  const handoffs = useHandoffs().data?.filter(({ id, state }) => !isOver(state) || id === openId) ?? [];
  const { open: cards = [], history = [] } = useInbox().data ?? {};
  const undoable = history.filter(({ saved, loss }) => saved && !hasExpired(saved) && loss?.saves_work);
  const hasFaults = Boolean(useFaults().data?.length);
  const harnesses = useHarnesses(null).data ?? [];

  const subjects: Group[] = [
    { heading: "Inbox", entries: [...cards.map(cardEntry), ...(isSearching ? undoable.map(undoEntry) : [])] },
    { heading: "Sessions", entries: sessions.map(sessionEntry) },
    {
      heading: "Tasks",
      entries: tasks.map((task) =>
        taskEntry(task, client.getQueryData<TaskDetail>(taskDetailKey(task.project, task.id))),
      ),
    },
    { heading: "Handoffs", entries: handoffs.map(handoffEntry) },
  ];
  return {
    open: subjects.flatMap(({ entries }) => entries).find(({ id }) => id === openId),
    groups: [
      { heading: "Screens", entries: SCREEN_ENTRIES },
      ...subjects,
      { heading: "Projects", entries: useProjectEntries(overview, isSearching) },
      { heading: "Actions", entries: windowEntries(hasFaults) },
      { heading: "Ledger", entries: LEDGER_ENTRIES },
      { heading: "Settings", entries: settingsEntries(place, harnesses, overview.demo) },
    ],
  };
}

function useProjectEntries({ projects, demo }: Overview, isSearching: boolean): Entry[] {
  const demoSwitch = useDemoSwitch();
  // Listing worktrees asks git about each, so it waits until something is typed.
  const worktrees = useQueries({
    queries: projects.map(({ id }) => ({ ...worktreesOf(id), enabled: isSearching })),
  });
  const all: Entry = { label: "All projects", icon: Layers, place: { project: null } };
  const connect: Entry = { label: "Connect a project…", icon: Plus, place: { dialog: "connect" } };
  const addHost: Entry = {
    label: "Add a host…",
    icon: Server,
    run: async () => showHostDialog({ to: "add" }),
  };
  return [
    ...(projects.length > 1 ? [all] : []),
    ...projects.flatMap((project, index) => [
      projectEntry(project),
      ...(worktrees[index]?.data ?? [])
        .filter(({ is_main }) => !is_main)
        .map((it) => worktreeEntry(it, project)),
    ]),
    ...(demo ? [] : [connect, addHost]),
    {
      label: demo ? "Leave demo" : "Try the demo",
      icon: FlaskConical,
      run: () => demoSwitch.mutateAsync(demo ? "leave" : "start"),
    },
  ];
}
