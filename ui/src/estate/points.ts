import {
  type InfiniteData,
  type UseInfiniteQueryResult,
  type UseQueryResult,
  useInfiniteQuery,
  useQuery,
} from "@tanstack/react-query";
import {
  type CheckoutOf,
  commands,
  type PointChanges,
  type RestorePoint,
  type Rewind,
  type Timeline,
} from "../bindings";
import { hostOf } from "./hosts";
import { action, unwrap } from "./refusal";

/** With `own`, for a session, only the points of its calls. */
export function useTimeline(of: CheckoutOf, own: boolean): UseInfiniteQueryResult<InfiniteData<Timeline>> {
  return useInfiniteQuery({
    queryKey: ["timeline", of, own],
    queryFn: ({ pageParam }) => unwrap(commands.timeline(of, own, pageParam)),
    initialPageParam: null as number | null,
    getNextPageParam: ({ has_older, points }) => (has_older ? points.at(-1)?.id : null),
    // Every page that is kept is read again at each event.
    gcTime: 0,
    meta: { topics: ["sessions", "points"], host: hostOf("project" in of ? of.project : of.id) },
  });
}

/** A point's diff changes only when the point before it is thinned away. */
export function usePointChanges(project: string, { id, before }: RestorePoint): UseQueryResult<PointChanges> {
  return useQuery({
    queryKey: ["point changes", project, id, before],
    queryFn: () => unwrap(commands.pointChanges(project, id)),
    gcTime: 0,
  });
}

/** It follows no topic: a preview emits "points" itself, and must not change while the owner reads it. */
export function useRewindPreview(project: string, point: number, paths: string[]): UseQueryResult<Rewind> {
  return useQuery({
    queryKey: ["rewind preview", project, point, paths],
    queryFn: () => unwrap(commands.previewRewind(project, point, paths)),
    gcTime: 0,
  });
}

export const rewind = action(commands.rewind);
