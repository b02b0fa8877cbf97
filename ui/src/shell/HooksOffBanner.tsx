import { useQuery } from "@tanstack/react-query";
import { ShieldOff } from "lucide-react";
import type { ReactElement } from "react";
import { commands } from "../bindings";
import { Failure } from "../design/Failure";
import { Notice } from "../design/Notice";
import { Prose } from "../design/Prose";
import { unwrap } from "../estate/refusal";

/** Stays on every screen, and can't be dismissed, for as long as a setting keeps a harness from running the hooks. */
export function HooksOffBanner(): ReactElement {
  const { data = [], error } = useQuery({
    queryKey: ["hooks off"],
    queryFn: () => unwrap(commands.hooksOff()),
    // No event tells of an edit to a harness's settings, and the window may be beside the editor that makes one.
    staleTime: 0,
    refetchInterval: 10_000,
    refetchIntervalInBackground: true,
    meta: { topics: ["projects"] },
  });
  return (
    <>
      {data.map(({ message, hint }) => (
        <Notice key={message + hint} tone="danger" icon={ShieldOff}>
          <div className="hooks-off">
            <strong>Not guarded.</strong> <Prose text={message} /> <Prose text={hint} />
          </div>
        </Notice>
      ))}
      <Failure error={error} />
    </>
  );
}
