import type { Move, Place } from "./place";

export const NEW_TASK = { screen: "Tasks", item: "new" } satisfies Partial<Place>;

/** Ids are counted within a project, so the place names both. */
export function placeOf({ project, id }: { project: string; id: string }): Move {
  return { screen: "Tasks", item: `${id} ${project}`, within: project };
}

/** What the form is for, other than a new task. `id` is a task's, or for `adopt` a session's. */
export interface FormPlace {
  purpose: "edit" | "copy" | "adopt";
  project: string;
  id: string;
}

export function placeOfForm({ purpose, project, id }: FormPlace): Move {
  return { screen: "Tasks", item: `${id} ${project} ${purpose}`, within: project };
}

export function formAt(item: string | null): FormPlace | undefined {
  const [task, purpose] = [taskAt(item), item?.split(" ")[2]];
  return task && (purpose === "edit" || purpose === "copy" || purpose === "adopt")
    ? { ...task, purpose }
    : undefined;
}

export function taskAt(item: string | null): { project: string; id: string } | undefined {
  const [id, project] = item?.split(" ") ?? [];
  return id && project ? { project, id } : undefined;
}
