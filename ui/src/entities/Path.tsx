import type { ReactElement } from "react";
import { Verbatim } from "../design/Verbatim";
import { useOverview } from "../estate/projects";

/** A path, with the home folder written as `~`. */
export function Path({ path }: { path: string }): ReactElement {
  const home = useOverview().data?.home;
  const short = home && path.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path;
  return (
    <code title={path}>
      <Verbatim text={short} />
    </code>
  );
}
