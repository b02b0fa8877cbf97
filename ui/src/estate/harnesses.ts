import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import {
  type Capabilities,
  commands,
  type FileChange,
  HARNESS_NAMES,
  type Harness,
  type HarnessFacts,
  type HarnessPlan,
  type Refusal,
} from "../bindings";
import { action, unwrap } from "./refusal";

/** A later version may have stored a session of a harness that this one has no adapter for. */
export function harnessName(harness: Harness): string {
  const names: Partial<Record<Harness, string>> = HARNESS_NAMES;
  return Object.hasOwn(names, harness) ? `${names[harness]}` : `${harness} (unknown to this version)`;
}

export function useHarnesses(host: string | null, enabled = true): UseQueryResult<HarnessFacts[]> {
  return useQuery({
    queryKey: ["harnesses", host],
    queryFn: () => unwrap(commands.harnesses(host)),
    enabled,
    // Programs and their settings change behind the estate's back.
    staleTime: 0,
    meta: { topics: ["projects", "sessions"], host },
  });
}

/** The harness that a form opens on: `preferred` if it is ready, or else the first that is. */
export function readyHarness(all: HarnessFacts[] | undefined, preferred?: string): Harness {
  const ready = all?.filter(({ obstacle }) => !obstacle) ?? [];
  const connected = all?.find(({ connection }) => connection.state !== "absent");
  return (
    (ready.find(({ harness }) => harness === preferred) ?? ready[0] ?? connected)?.harness ??
    all?.[0]?.harness ??
    ""
  );
}

export function useCapabilities(harness: Harness): UseQueryResult<Capabilities> {
  return useQuery({
    queryKey: ["capabilities", harness],
    queryFn: () => unwrap(commands.harnessCapabilities(harness)),
  });
}

export function useHarnessVersion(harness: Harness, host: string | null): UseQueryResult<string | null> {
  return useQuery({
    queryKey: ["harness version", harness, host],
    queryFn: () => unwrap(commands.harnessVersion(harness, host)),
    staleTime: 0,
    refetchOnWindowFocus: false,
  });
}

export function useHarnessPlan(harness: Harness, host: string | null): UseQueryResult<HarnessPlan> {
  return useQuery({
    queryKey: ["harness plan", harness, host],
    queryFn: () => unwrap(commands.planHarness(harness, host)),
    // No event tells of an edit to the owner's settings, so a plan is never reused.
    staleTime: 0,
    gcTime: 0,
  });
}

export function useRemovalPlan(harness: Harness, host: string | null): UseQueryResult<FileChange[]> {
  return useQuery({
    queryKey: ["removal plan", harness, host],
    queryFn: () => unwrap(commands.planRemoval(harness, host)),
    staleTime: 0,
    gcTime: 0,
  });
}

export function useHooksOff(): UseQueryResult<Refusal[]> {
  return useQuery({
    queryKey: ["hooks off"],
    queryFn: () => unwrap(commands.hooksOff()),
    // No event tells of an edit to a harness's settings, and the window may be beside the editor that makes one.
    staleTime: 0,
    refetchInterval: 10_000,
    refetchIntervalInBackground: true,
    meta: { topics: ["projects"] },
  });
}

export const connectHarness = action(commands.connectHarness);
export const disconnectHarness = action((harness: Harness, host: string | null) =>
  commands.uninstall([harness], host),
);
