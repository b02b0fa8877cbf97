import type { Move, Place } from "./place";

export const NEW_TASK = { screen: "Tasks", item: "new" } satisfies Partial<Place>;

/** Ids are counted within a project, so the place names both. */
export function placeOf({ project, id }: { project: string; id: string }): Move {
  return { screen: "Tasks", item: `${id} ${project}`, within: project };
}

export function taskAt(item: string | null): { project: string; id: string } | undefined {
  const [id, project] = item?.split(" ") ?? [];
  return id && project ? { project, id } : undefined;
}
