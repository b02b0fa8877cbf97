import { Play, Server } from "lucide-react";
import type { ReactElement } from "react";
import { Button } from "../../design/Button";
import { Failure } from "../../design/Failure";
import { Logo } from "../../design/Logo";
import { FaultsBanner } from "../../entities/FaultsBanner";
import { useDemoSwitch } from "../../estate/desktop";
import { showHostDialog } from "../../navigation/hostDialog";
import { ConnectForm } from "./ConnectForm";
import "./connect.css";

export function FirstRun(): ReactElement {
  const demo = useDemoSwitch();
  return (
    <main className="first-run">
      <div className="first-run-scroll">
        <div className="first-run-column">
          <header>
            <Logo size={52} />
            <h1>Welcome to Watchbill</h1>
            <p>
              See what your coding agents are doing, decide what can’t be undone, and keep the work when a
              session dies.
            </p>
          </header>
          <div className="first-run-form">
            <ConnectForm host={null} />
          </div>
          <div className="first-run-demo">
            <p>
              <strong>Agents on another machine?</strong> Reach it over ssh, or in a container.
            </p>
            <Button icon={Server} onClick={() => showHostDialog({ to: "add" })}>
              Add a host…
            </Button>
          </div>
          <div className="first-run-demo">
            <p>
              <strong>Just looking?</strong> Watch scripted agents in a scratch repository.
            </p>
            <Button
              icon={Play}
              disabledBecause={demo.isPending && "The demo is starting"}
              onClick={() => demo.mutate("start")}
            >
              {demo.isPending ? "Starting the demo…" : "Try the demo"}
            </Button>
          </div>
          <Failure error={demo.error} />
        </div>
      </div>
      <div className="banners">
        <FaultsBanner />
      </div>
    </main>
  );
}
