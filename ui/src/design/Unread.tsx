import { useQueryClient } from "@tanstack/react-query";
import type { ReactElement } from "react";
import { Button } from "./Button";
import { Failure } from "./Failure";
import "./Unread.css";

interface UnreadProps {
  /** What has been read so far. */
  data?: unknown;
  error: Error | null;
}

/** Stands in for what is still being read, or could not be. Draws nothing once it has been. */
export function Unread({ data, error }: UnreadProps): ReactElement | null {
  if (error) return <Failure error={error} actions={<ReadAgain />} />;
  if (data !== undefined) return null;
  return (
    <div className="unread" role="status" aria-label="Loading">
      <span />
      <span />
      <span />
    </div>
  );
}

/** One cause usually fails several reads, so all are tried again. */
function ReadAgain(): ReactElement {
  const client = useQueryClient();
  return (
    <Button
      onClick={() =>
        client.refetchQueries({ type: "active", predicate: ({ state }) => state.status === "error" })
      }
    >
      Try again
    </Button>
  );
}
