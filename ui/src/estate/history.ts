import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { commands, type FoundProject, type Import, type ProjectId } from "../bindings";
import { action, unwrap } from "./refusal";

export function useFoundProjects(host: string | null): UseQueryResult<FoundProject[]> {
  return useQuery({
    queryKey: ["found projects", host],
    queryFn: () => unwrap(commands.foundProjects(host)),
    // No event tells of a new transcript, so the list is never reused.
    gcTime: 0,
  });
}

export function useImports(): UseQueryResult<Import[]> {
  return useQuery({
    queryKey: ["imports"],
    queryFn: () => unwrap(commands.imports()),
    meta: { topics: ["imports", "projects"] },
  });
}

export const cancelImport = action(commands.cancelImport);
export const dismissImport = action(commands.dismissImport);
export const importHistory = action((project: ProjectId) => commands.importHistory(project, []));
