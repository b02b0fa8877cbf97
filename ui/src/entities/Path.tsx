import { type ReactElement, useContext } from "react";
import { Verbatim } from "../design/Verbatim";
import { useHosts } from "../estate/hosts";
import { useOverview } from "../estate/projects";
import { HostContext } from "./host/context";

/** A path, with its host's home folder written as `~`. */
export function Path({ path }: { path: string }): ReactElement {
  const [name, hosts, own] = [useContext(HostContext), useHosts(), useOverview().data?.home];
  const home = name ? hosts.find(({ host }) => host.name === name)?.home : own;
  const short = home && path.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path;
  return (
    <code title={name ? `${name}:${path}` : path}>
      <Verbatim text={short} />
    </code>
  );
}
