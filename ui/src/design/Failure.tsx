import { CircleAlert } from "lucide-react";
import type { ReactElement } from "react";
import { RefusalError } from "../estate/refusal";
import { Notice } from "./Notice";
import { Prose } from "./Prose";

/** What went wrong and how to mend it. Draws nothing when there is no error. */
export function Failure({ error }: { error: Error | null }): ReactElement | null {
  if (!error) return null;
  return (
    <Notice tone="danger" icon={CircleAlert}>
      <strong>
        <Prose text={error.message} />
      </strong>
      {error instanceof RefusalError && error.hint && (
        <p>
          <Prose text={error.hint} />
        </p>
      )}
    </Notice>
  );
}
