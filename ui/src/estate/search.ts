import { commands, type HitKind, type SearchPage } from "../bindings";
import { type Gaps, newestFirst, useGathered, useHostsOf } from "./gather";
import { unwrap } from "./refusal";

interface Searched {
  data: SearchPage | undefined;
  error: Error | null;
  /** Some of it is still about an earlier text, or has yet to come. */
  isPlaceholderData: boolean;
  gaps: Gaps;
}

/** Each host's last answer stays in view until its next comes, so the list doesn't blink with each key. */
export function useSearch(text: string, kind: HitKind | null, project: string | null): Searched {
  const hosts = useHostsOf(project);
  const { answers, error, isPending, gaps } = useGathered<SearchPage>(
    (text.trim() ? hosts : []).map((host) => ({
      host,
      keptAs: host ?? "",
      query: {
        queryKey: ["search", text, kind, project, host],
        queryFn: () => unwrap(commands.search({ text, kind, project }, host)),
        gcTime: 0,
        meta: { topics: ["sessions", "peers", "ledger", "records", "lanes", "handoffs"] },
      },
    })),
  );
  const pages = answers.map(({ data }) => data);
  const hits = newestFirst(
    pages.map((page) => page.hits),
    ({ at }) => at,
  );
  const data = pages.length > 0 ? { hits, more: [...new Set(pages.flatMap(({ more }) => more))] } : undefined;
  return { data, error, isPlaceholderData: isPending, gaps };
}
