// @vitest-environment jsdom
import { QueryClientProvider, useQuery } from "@tanstack/react-query";
import { act, cleanup, renderHook, waitFor } from "@testing-library/react";
import type { ReactElement, ReactNode } from "react";
import { afterEach, expect, test, vi } from "vitest";
import { type Approval, commands, type EstateChanged, events, type Hit, type Host } from "../bindings";
import { followEstate } from "./follow";
import { hostOf, ownId, replaceHost } from "./hosts";
import { useHistory } from "./inbox";
import { RefusalError } from "./refusal";
import { useSearch } from "./search";

vi.mock("../bindings", () => ({
  commands: {
    hosts: vi.fn(),
    search: vi.fn(),
    olderRequests: vi.fn(),
    addHost: vi.fn(),
    removeHost: vi.fn(),
  },
  events: { estateChanged: { listen: vi.fn() } },
}));

afterEach(() => {
  cleanup();
  vi.resetAllMocks();
});

const ok = (data: unknown): never => ({ status: "ok", data }) as never;
const never = (): Promise<never> => new Promise(() => {});
const LOST = new RefusalError({ code: "host_unreachable", message: "It is out of reach.", hint: "" });

/** Runs a hook in the window's own cache. Each host comes with when it was lost, if it was. */
async function follow<Result, Props>(
  hook: (props: Props) => Result,
  hosts: Record<string, string | null> = {},
  initialProps?: NoInfer<Props>,
) {
  const views = Object.entries(hosts).map(([name, unreachable_since]) => ({
    host: { name },
    unreachable_since,
  }));
  vi.mocked(commands.hosts).mockResolvedValue(ok(views));
  const client = await followEstate();
  const wrapper = ({ children }: { children: ReactNode }): ReactElement => (
    <QueryClientProvider client={client}>{children}</QueryClientProvider>
  );
  const listener = vi.mocked(events.estateChanged.listen).mock.lastCall?.[0];
  const tell = (payload: EstateChanged) => act(async () => listener?.({ payload, event: "", id: 0 }));
  return { ...renderHook(hook, { wrapper, initialProps }), tell };
}

test("an id names its host, and a local one names none", () => {
  expect(["a1", "a1@box", "a1@evil@box", null].map(hostOf)).toEqual([null, "box", "box", null]);
  expect(ownId("a1@box")).toBe("a1");
});

test("a query that waits on a slow host holds up no other, and follows only its own host", async () => {
  let reads = 0;
  const slow = vi.fn(never);
  const { result, tell } = await follow(() => {
    useQuery({ queryKey: ["slow"], queryFn: slow, meta: { topics: ["tasks"] } });
    return useQuery({
      queryKey: ["quick"],
      queryFn: async () => ++reads,
      meta: { topics: ["tasks"], host: "box" },
    }).data;
  });
  await waitFor(() => expect(result.current).toBe(1));
  await tell({ topics: ["tasks"], host: null });
  await tell({ topics: ["tasks"], host: "box" });
  await waitFor(() => expect(result.current).toBe(2));
  expect([reads, slow.mock.calls.length]).toEqual([2, 1]);
});

test("what was last known outlasts the link, and what was never read is read when the host is back", async () => {
  let isUp = false;
  const known = vi
    .fn()
    .mockResolvedValueOnce("as it was")
    .mockRejectedValueOnce(LOST)
    .mockResolvedValue("as it is");
  const { result, tell } = await follow(() =>
    [
      useQuery({ queryKey: ["known"], queryFn: known, meta: { topics: ["tasks"] } }),
      useQuery({ queryKey: ["unread"], queryFn: async () => (isUp ? "read" : Promise.reject(LOST)) }),
    ].map(({ data, error }) => error?.message ?? data),
  );
  await waitFor(() => expect(result.current).toEqual(["as it was", LOST.message]));
  await tell({ topics: ["tasks"], host: "box" });
  expect([known.mock.calls.length, result.current[0]]).toEqual([2, "as it was"]);
  isUp = true;
  await tell({ topics: ["hosts", "projects", "tasks"], host: "box" });
  await waitFor(() => expect(result.current).toEqual(["as it is", "read"]));
});

test("a search shows each answer as it comes, names the hosts that gave none, and does not blink", async () => {
  const hit = (id: string, at: string): Partial<Hit> => ({ id, at });
  const pages: Record<string, unknown> = {
    null: { hits: [hit("old", "2026-03-01T10:00:00Z")], more: [] },
    quick: { hits: [hit("new@quick", "2026-03-01T11:00:00Z")], more: ["entry"] },
  };
  vi.mocked(commands.search).mockImplementation(async ({ text }, host) =>
    host === "slow" || text !== "till" ? never() : ok(pages[String(host)]),
  );
  const hosts = { slow: null, quick: null, gone: "2026-03-01T09:00:00Z" };
  const { result, rerender } = await follow((text: string) => useSearch(text, null, null), hosts, "till");
  const ids = (): unknown => result.current.data?.hits.map(({ id }) => id);
  await waitFor(() => expect(ids()).toEqual(["new@quick", "old"]));
  expect(result.current).toMatchObject({
    data: { more: ["entry"] },
    gaps: { awaited: ["slow"], silent: ["gone"] },
  });
  rerender("tills");
  expect(ids()).toEqual(["new@quick", "old"]);
});

test("a host that comes back is asked what it had missed", async () => {
  vi.mocked(commands.search).mockImplementation(async (_, host) => ok({ hits: [{ id: host }], more: [] }));
  const { result, tell } = await follow(() => useSearch("till", null, null), { box: "2026-03-01T09:00:00Z" });
  await waitFor(() => expect(result.current.gaps.silent).toEqual(["box"]));
  vi.mocked(commands.hosts).mockResolvedValue(ok([{ host: { name: "box" }, unreachable_since: null }]));
  await tell({ topics: ["hosts", "projects", "sessions"], host: "box" });
  await waitFor(() => expect(result.current.data?.hits).toEqual([{ id: null }, { id: "box" }]));
});

test("the history of requests is one list by time, paged on each host from its own end", async () => {
  const at = (id: string, hour: number): Approval =>
    ({ id, asked_at: `2026-03-01T${hour}:00:00Z` }) as Approval;
  const older: Record<string, Approval[]> = { a2: [at("a3", 11)], "b1@box": [at("b2@box", 12)] };
  vi.mocked(commands.olderRequests).mockImplementation(async (than) => ok(older[than] ?? []));
  const newest = [at("a1", 16), at("a2", 14), at("b1@box", 15)];
  const { result, rerender } = await follow((pages: number) => useHistory(newest, pages), { box: null }, 0);
  await waitFor(() => expect(result.current.hasMore).toBe(true));
  rerender(1);
  await waitFor(() => expect(result.current.hasMore).toBe(false));
  expect(result.current.requests.map(({ id }) => id)).toEqual(["a1", "b1@box", "a2", "b2@box", "a3"]);
});

test("an edit that is refused keeps the host as it was", async () => {
  const host = (destination: string): Host => ({ name: "box", reach: { by: "ssh", destination } });
  vi.mocked(commands.removeHost).mockResolvedValue(ok(null));
  const error = { code: "invalid", message: "It starts with a dash.", hint: "" } as const;
  vi.mocked(commands.addHost).mockResolvedValueOnce({ status: "error", error }).mockResolvedValue(ok(null));
  await expect(replaceHost(host("box"), host("-v"))).rejects.toThrow(error.message);
  expect(commands.addHost).toHaveBeenLastCalledWith(host("box"));
});
