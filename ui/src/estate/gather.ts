import { type UseQueryOptions, useQueries } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { hostOf, useHosts, useOutages } from "./hosts";

/** The hosts that have no share in an answer. */
export interface Gaps {
  /** They have been asked. */
  awaited: string[];
  /** They can't be reached, or they refused. */
  silent: string[];
}

export function joinedGaps(one: Gaps, other: Gaps): Gaps {
  const silent = [...new Set([...one.silent, ...other.silent])];
  const awaited = [...new Set([...one.awaited, ...other.awaited])].filter((host) => !silent.includes(host));
  return { awaited, silent };
}

export interface Gathered<Data> {
  answers: Array<{ host: string | null; data: Data }>;
  gaps: Gaps;
  /** This machine's own. */
  error: Error | null;
  /** Whether some answer has yet to come. */
  isPending: boolean;
}

export interface Question<Data> {
  host: string | null;
  /** With it, the last answer under this name stays in view until the next comes. */
  keptAs?: string;
  query: UseQueryOptions<Data>;
}

/** Where to ask about one project, or about all. */
export function useHostsOf(project: string | null): Array<string | null> {
  const hosts = useHosts();
  return project ? [hostOf(project)] : [null, ...hosts.map(({ host }) => host.name)];
}

/** Asks each host apart, and gives the answers that have come. So none waits for another. */
export function useGathered<Data>(questions: Question<Data>[]): Gathered<Data> {
  const outages = useOutages();
  const isDown = (host: string | null): boolean => outages.some((it) => it.host === host);
  const results = useQueries({
    queries: questions.map(({ host, query }) => ({
      ...query,
      enabled: !isDown(host) && query.enabled !== false,
      meta: { topics: query.meta?.topics ?? [], host },
    })),
  });
  const [kept] = useState(() => new Map<string, Data>());
  const asked = questions.map(({ host, keptAs }, index) => {
    const { data, error = null } = results[index] ?? {};
    const isSilent = isDown(host) || error !== null;
    const isAwaited = !isSilent && data === undefined;
    const shown = isAwaited && keptAs !== undefined ? kept.get(keptAs) : data;
    return { host, keptAs, error, isSilent, isAwaited, data: isSilent ? undefined : shown };
  });
  useEffect(() => {
    kept.clear();
    for (const { keptAs, data } of asked)
      if (keptAs !== undefined && data !== undefined) kept.set(keptAs, data);
  });
  const names = (some: typeof asked): string[] => [...new Set(some.flatMap(({ host }) => host ?? []))];
  return {
    answers: asked.flatMap(({ host, data }) => (data === undefined ? [] : [{ host, data }])),
    gaps: {
      awaited: names(asked.filter((it) => it.isAwaited)),
      silent: names(asked.filter((it) => it.isSilent)),
    },
    error: asked.find(({ host, error }) => host === null && error)?.error ?? null,
    isPending: asked.some((it) => it.isAwaited),
  };
}

/** Merges lists that are each in their own host's order. One host's list stays as it is. */
export function newestFirst<Item>(lists: Item[][], at: (item: Item) => string | null): Item[] {
  const time = (item: Item): number => Date.parse(at(item) ?? "") || 0;
  const filled = lists.filter((list) => list.length > 0);
  return filled.length > 1 ? filled.flat().sort((a, b) => time(b) - time(a)) : filled.flat();
}

/** Takes apart a list that spans hosts. */
export function byHost<Item>(items: Item[], id: (item: Item) => string): Item[][] {
  const lists = new Map<string | null, Item[]>();
  for (const item of items) {
    const host = hostOf(id(item));
    if (!lists.get(host)?.push(item)) lists.set(host, [item]);
  }
  return [...lists.values()];
}
