import type { Approval, Project } from "../../bindings";
import { hostOf } from "../../estate/hosts";
import { useOverview } from "../../estate/projects";
import { useSession } from "../../estate/sessions";

/** A request's session as it is called now. One too old to be listed keeps the title that it had. */
export function useAsker({ session, asker }: Pick<Approval, "session" | "asker">): string {
  return useSession(session)?.title ?? asker;
}

/** With only one project, on this machine, there is nothing to tell apart. */
export function useProjectToName(id: string): Project | undefined {
  const projects = useOverview().data?.projects ?? [];
  return projects.length > 1 || hostOf(id) ? projects.find((project) => project.id === id) : undefined;
}
