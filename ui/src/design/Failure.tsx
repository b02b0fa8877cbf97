import { CircleAlert } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import { Notice } from "./Notice";
import { Prose } from "./Prose";

/** What went wrong and how to mend it. Draws nothing when there is no error. */
export function Failure({
  error,
  actions,
}: {
  error: (Error & { hint?: string }) | null;
  actions?: ReactNode;
}): ReactElement | null {
  if (!error) return null;
  return (
    <Notice tone="danger" icon={CircleAlert} actions={actions}>
      <strong>
        <Prose text={error.message} />
      </strong>
      {error.hint && (
        <p>
          <Prose text={error.hint} />
        </p>
      )}
    </Notice>
  );
}
