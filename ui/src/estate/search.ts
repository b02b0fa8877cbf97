import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { commands, type HitKind, type SearchPage } from "../bindings";
import { unwrap } from "./refusal";

/** The last answer stays in view until the next comes, so the list doesn't blink with each key. */
export function useSearch(
  text: string,
  kind: HitKind | null,
  project: string | null,
): UseQueryResult<SearchPage> {
  return useQuery({
    queryKey: ["search", text, kind, project],
    queryFn: () => unwrap(commands.search({ text, kind, project })),
    placeholderData: keepPreviousData,
    gcTime: 0,
    meta: { topics: ["sessions", "peers", "ledger", "records", "lanes", "handoffs"] },
  });
}
