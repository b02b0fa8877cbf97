import type { ReactElement, ReactNode } from "react";
import { DisabledBecause } from "../../design/disabled";
import { hostOf, useWhyUnreachable } from "../../estate/hosts";
import { HostContext } from "./context";

/** What is inside is on the host of this id: its paths are that host's, and its buttons need that host. */
export function OnHost({ of, children }: { of: string; children: ReactNode }): ReactElement {
  return (
    <HostContext value={hostOf(of)}>
      <DisabledBecause value={useWhyUnreachable(of)}>{children}</DisabledBecause>
    </HostContext>
  );
}
