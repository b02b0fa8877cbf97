import { Check, CircleDashed, Minus } from "lucide-react";
import type { ReactElement } from "react";
import type { HarnessFacts, Support } from "../../bindings";
import type { Look } from "../../design/look";
import { Prose } from "../../design/Prose";

const LEVELS: Record<Support["level"], Look> = {
  supported: { label: "Yes", icon: Check, tone: "good" },
  partly: { label: "Partly", icon: CircleDashed, tone: "attention" },
  unsupported: { label: "Unsupported", icon: Minus, tone: "neutral" },
};

export function CapabilityTable({ harnesses }: { harnesses: HarnessFacts[] }): ReactElement {
  return (
    <div className="panel capabilities">
      <table>
        <thead>
          <tr>
            <th scope="col">Capability</th>
            {harnesses.map(({ harness, name }) => (
              <th key={harness} scope="col">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {harnesses[0]?.capabilities.map(({ name }, row) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              {harnesses.map(({ harness, capabilities: { [row]: capability } }) => (
                <td key={harness}>{capability && <Level support={capability.support} />}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Level({ support }: { support: Support }): ReactElement {
  const { label, icon: Icon, tone } = LEVELS[support.level];
  return (
    <>
      <span data-tone={tone}>
        <Icon aria-hidden />
        {label}
      </span>
      {support.level !== "supported" && (
        <p>
          <Prose text={support.note} />
        </p>
      )}
    </>
  );
}
