import { ChevronRight } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { Gate } from "../../../bindings";
import { Ago } from "../../../design/Ago";
import { Mark } from "../../../design/Mark";
import { Verbatim } from "../../../design/Verbatim";
import { GateMark } from "../../../entities/session/GateMark";
import { CHECKS, GATES } from "../../../entities/session/vitals";
import { CheckDialog } from "./CheckDialog";

export function Checks({ session, gate }: { session: string; gate: Gate }): ReactElement {
  const [opened, setOpened] = useState<string | null>(null);
  return (
    <section aria-label="Checks">
      <header>
        <h3 className="section-title">Checks</h3>
        <GateMark gate={gate} />
        <Ago at={gate.at} />
      </header>
      <p>{GATES[gate.state].meaning}</p>
      <ul>
        {gate.checks.map(({ name, state, why }) => (
          <li key={name}>
            <button type="button" className="check" title={why} onClick={() => setOpened(name)}>
              <Mark look={CHECKS[state]} />
              <strong className="truncate">
                <Verbatim text={name} />
              </strong>
              <span className="truncate spacer faint">
                <Verbatim text={why} />
              </span>
              <ChevronRight aria-hidden />
            </button>
          </li>
        ))}
      </ul>
      {opened !== null && <CheckDialog session={session} name={opened} onClose={() => setOpened(null)} />}
    </section>
  );
}
