import { keepPreviousData, skipToken, type UseQueryResult, useQuery } from "@tanstack/react-query";
import {
  type Approval,
  commands,
  type OwnWork,
  type Session,
  type Task,
  type TaskDraft,
  type Topic,
} from "../bindings";
import { action, unwrap } from "./refusal";

/** These read files and branches too, of which no event tells. */
const FRESH = { staleTime: 0, gcTime: 0, meta: { topics: ["tasks", "policy"] satisfies Topic[] } };

/** Null where the project has no trusted check, so that a task needs a verifier of its own. */
export function useDefaultVerifier(project: string): UseQueryResult<string | null> {
  return useQuery({
    ...FRESH,
    queryKey: ["default verifier", project],
    queryFn: () => unwrap(commands.defaultVerifier(project)),
  });
}

export function useTaskDraft(project: string, id: string): UseQueryResult<TaskDraft> {
  return useQuery({
    ...FRESH,
    queryKey: ["task draft", project, id],
    queryFn: () => unwrap(commands.taskDraft(project, id)),
  });
}

export function useListPreview(project: string, draft: TaskDraft | null): UseQueryResult<Task[]> {
  return useQuery({
    ...FRESH,
    placeholderData: keepPreviousData,
    queryKey: ["task list preview", project, draft],
    queryFn: draft ? () => unwrap(commands.previewTaskList(project, draft)) : skipToken,
  });
}

export function useEditPreview(project: string, id: string, draft: TaskDraft | null): UseQueryResult<Task> {
  return useQuery({
    ...FRESH,
    placeholderData: keepPreviousData,
    queryKey: ["task edit preview", project, id, draft],
    queryFn: draft ? () => unwrap(commands.previewEdit(project, id, draft)) : skipToken,
  });
}

/** An edit withdraws the card and makes another, so the tasks of one that is open never change. */
export function useProposedTasks({ id, project, subject, state }: Approval): UseQueryResult<Task[]> {
  const read = async (task: string): Promise<Task> => (await unwrap(commands.task(project, task))).task;
  const isOpen = state === "WAITING" || state === "UNANSWERED";
  return useQuery({
    queryKey: ["proposed tasks", id, isOpen],
    queryFn: isOpen && subject ? () => Promise.all(subject.split(" ").map(read)) : skipToken,
  });
}

/** Null if the session has no work that a task could be made of. It is looked for again as a turn starts or ends. */
export function useOwnWork(session: Pick<Session, "id"> & Partial<Session>): UseQueryResult<OwnWork | null> {
  return useQuery({
    ...FRESH,
    placeholderData: keepPreviousData,
    queryKey: ["own work", session.id, session.turn_started_at, session.closed_at],
    queryFn: () => unwrap(commands.ownWork(session.id)),
  });
}

export const addTask = action(commands.addTask);
export const addTaskList = action(commands.addTaskList);
export const editTask = action(commands.editTask);
export const adoptWork = action(commands.adoptWork);
