import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { open } from "@tauri-apps/plugin-dialog";
import { type ConnectPlan, commands } from "../bindings";
import { action, unwrap } from "./refusal";

export function useConnectPlan(folder: string, host: string | null): UseQueryResult<ConnectPlan> {
  return useQuery({
    queryKey: ["plan", folder, host],
    queryFn: () => unwrap(commands.planConnect(folder, host)),
    enabled: folder !== "",
    placeholderData: keepPreviousData,
    // No event tells of an edit to the owner's settings, so a plan is never reused.
    staleTime: 0,
    gcTime: 0,
  });
}

export function chooseFolder(): Promise<string | null> {
  return open({ directory: true, title: "Choose a project folder" });
}

export const connectProject = action(commands.connect);
