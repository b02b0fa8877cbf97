import { ShieldOff } from "lucide-react";
import type { ReactElement } from "react";
import { Failure } from "../design/Failure";
import { Notice } from "../design/Notice";
import { Prose } from "../design/Prose";
import { useHooksOff } from "../estate/harnesses";

/** Stays on every screen, and can't be dismissed, for as long as a setting keeps a harness from running the hooks. */
export function HooksOffBanner(): ReactElement {
  const { data = [], error } = useHooksOff();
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
