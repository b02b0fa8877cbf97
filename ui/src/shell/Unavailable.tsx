import { DatabaseZap, RotateCw } from "lucide-react";
import type { ReactElement } from "react";
import { Button } from "../design/Button";
import { EmptyState } from "../design/EmptyState";
import { Failure } from "../design/Failure";
import { FaultsBanner } from "../entities/FaultsBanner";
import { later } from "./later";

const Doctor = later((rest) => rest.Doctor);

/** Takes the whole window when the estate can't be read: anything else on screen would be out of date. */
export function Unavailable({ error, onRetry }: { error: Error; onRetry: () => void }): ReactElement {
  return (
    <main className="unavailable">
      <div className="unavailable-body">
        <EmptyState icon={DatabaseZap} title="Watchbill can’t read its database">
          <p>
            Your agents’ ordinary work goes on, unrecorded. A command that needs approval is still stopped.
          </p>
          <Failure error={error} />
          <Button icon={RotateCw} onClick={() => onRetry()}>
            Try again
          </Button>
        </EmptyState>
        <Doctor project={null} host={null} />
      </div>
      <div className="banners">
        <FaultsBanner />
      </div>
    </main>
  );
}
