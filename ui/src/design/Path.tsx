import type { ReactElement } from "react";
import { useOverview } from "../estate/projects";
import { Verbatim } from "./Verbatim";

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
