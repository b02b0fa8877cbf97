import { queryOptions, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { commands, type Host, type HostView } from "../bindings";
import { dayAndTime } from "../design/text/time";
import { action, unwrap } from "./refusal";

/** The host that an id is from, or null for this machine. */
export function hostOf(id: string | null | undefined): string | null {
  return id?.match(/@([^@]+)$/)?.[1] ?? null;
}

/** The id as its own host knows it. */
export function ownId(id: string): string {
  return id.replace(/@[^@]+$/, "");
}

export function idOn(host: string | null, id: string): string {
  return host ? `${id}@${host}` : id;
}

/** "shop on box" for the name of something on another host, and "shop" for one on this machine. */
export function withHost(name: string, id: string): string {
  const host = hostOf(id);
  return host ? `${name} on ${host}` : name;
}

/** Why something that works only on this machine can't be done to this. */
export function whyOnlyHere(id: string): string | false {
  const host = hostOf(id);
  return host !== null && `It is on ${host}, and this works only on this machine`;
}

export const HOSTS = queryOptions({
  queryKey: ["hosts"],
  queryFn: () => unwrap(commands.hosts()),
  meta: { topics: ["hosts"] },
});

const NONE: HostView[] = [];

/** The other hosts, in the order in which they were added. */
export function useHosts(): HostView[] {
  return useQuery(HOSTS).data ?? NONE;
}

/** Why the list of hosts can't be read. */
export function useHostsError(): Error | null {
  return useQuery(HOSTS).error;
}

/** Each host that can't be reached, with the time since which. */
export type Outages = Array<{ host: string; since: string }>;

const NO_OUTAGES: Outages = [];

function outagesOf(hosts: HostView[]): Outages {
  return hosts.flatMap(({ host, unreachable_since: since }) => (since ? [{ host: host.name, since }] : []));
}

/** Unlike the hosts themselves, it stays the same through each try to reconnect. */
export function useOutages(): Outages {
  return useQuery({ ...HOSTS, select: outagesOf }).data ?? NO_OUTAGES;
}

export function unreachableSince(outages: Outages, id: string | null | undefined): string | null {
  if (outages.length === 0) return null;
  const own = hostOf(id);
  return outages.find(({ host }) => host === own)?.since ?? null;
}

/** Since when the host of this id has not been reachable, or null if it is. */
export function useUnreachableSince(id: string | null | undefined): string | null {
  return unreachableSince(useOutages(), id);
}

/** For a button that needs the host of this id. */
export function useWhyUnreachable(id: string | null | undefined): string | false {
  const since = useUnreachableSince(id);
  return since !== null && `${hostOf(id)} has not been reachable since ${dayAndTime(since, Date.now())}`;
}

export function useSshNames(): UseQueryResult<string[]> {
  return useQuery({
    queryKey: ["ssh names"],
    queryFn: () => unwrap(commands.sshNames()),
    // No event tells of an edit to the owner's ssh config.
    staleTime: 0,
  });
}

export const addHost = action(commands.addHost);
export const removeHost = action(commands.removeHost);
export const retryHost = action(commands.retryHost);
export const installOnHost = action(commands.installOnHost);
export const answerLogin = action(commands.answerLogin);
export const dismissCutOff = action(commands.dismissCutOff);

/** If the new one is refused, the old one is kept. */
export async function replaceHost(old: Host, typed: Host): Promise<Host> {
  await removeHost(old.name);
  return addHost(typed).catch(async (refusal) => {
    await addHost(old);
    throw refusal;
  });
}
