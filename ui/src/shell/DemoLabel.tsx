import { FlaskConical } from "lucide-react";
import type { ReactElement } from "react";
import { Button } from "../design/Button";
import { Failure } from "../design/Failure";
import { useDemoSwitch } from "../estate/desktop";

export function DemoLabel(): ReactElement {
  const demo = useDemoSwitch();
  return (
    <section className="demo-label" aria-label="Demo">
      <h2>
        <FlaskConical aria-hidden />
        Demo
      </h2>
      <p>Scripted agents in a scratch repository. Nothing of yours is touched.</p>
      <Failure error={demo.error} />
      <Button
        disabledBecause={demo.isPending && "Ending the demo’s agents"}
        onClick={() => demo.mutate("leave")}
      >
        Leave demo
      </Button>
    </section>
  );
}
