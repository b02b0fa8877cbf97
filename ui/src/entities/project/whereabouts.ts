import type { Project } from "../../bindings";

type Named = Pick<Project, "name" | "root">;

/** The fewest of the folders above a project that tell it from others of its name. Empty if there are no others. */
export function whereabouts(project: Named, all: readonly Named[]): string {
  const above = ({ root }: Named, count: number): string =>
    root
      .split("/")
      .slice(-count - 1, -1)
      .join("/");
  const namesakes = all.filter(({ name, root }) => name === project.name && root !== project.root);
  let count = 0;
  while (count < project.root.length && namesakes.some((it) => above(it, count) === above(project, count)))
    count += 1;
  return above(project, count);
}
