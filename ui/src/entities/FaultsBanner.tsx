import { CircleAlert } from "lucide-react";
import { type ReactElement, useState } from "react";
import { Ago } from "../design/Ago";
import { Button } from "../design/Button";
import { Failure } from "../design/Failure";
import { Notice } from "../design/Notice";
import { Prose } from "../design/Prose";
import { dismissFaults, useFaults } from "../estate/faults";
import { useCommand } from "../estate/useCommand";

/** Watchbill's own failures. Hooks stay quiet about them so as not to disturb an agent, so this is where they show. */
export function FaultsBanner(): ReactElement | null {
  const { data = [], error, refetch } = useFaults();
  const dismiss = useCommand(dismissFaults);
  const [expanded, setExpanded] = useState(false);
  if (data.length === 0) return <Failure error={error} />;

  const newestFirst = data.toSorted((a, b) => Date.parse(b.at) - Date.parse(a.at));
  const actions = (
    <>
      {data.length > 1 && (
        <Button variant="quiet" aria-expanded={expanded} onClick={() => setExpanded(!expanded)}>
          {expanded ? "Show the latest" : `Show all ${data.length}`}
        </Button>
      )}
      <Button
        data-press="dismiss faults"
        onClick={() => dismiss.mutate(undefined, { onSuccess: () => refetch() })}
      >
        Dismiss
      </Button>
    </>
  );
  return (
    <>
      <Notice tone="danger" icon={CircleAlert} actions={actions}>
        {newestFirst.slice(0, expanded ? undefined : 1).map((fault) => (
          <div key={fault.at + fault.message} className="fault">
            <strong>
              A fault, <Ago at={fault.at} />.
            </strong>{" "}
            <Prose text={fault.message} />
            {fault.hint && (
              <p>
                <Prose text={fault.hint} />
              </p>
            )}
          </div>
        ))}
      </Notice>
      <Failure error={dismiss.error} />
    </>
  );
}
