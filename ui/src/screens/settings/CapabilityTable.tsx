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
        {harnesses[0]?.capabilities.map(({ name }, row) => (
          <Capability key={name} name={name} harnesses={harnesses} row={row} />
        ))}
      </table>
    </div>
  );
}

interface CapabilityProps {
  name: string;
  harnesses: HarnessFacts[];
  row: number;
}

/** The reasons have a row of their own, since a column is too narrow for a sentence. */
function Capability({ name, harnesses, row }: CapabilityProps): ReactElement {
  const cells = harnesses.map((it) => ({ harness: it.name, support: it.capabilities[row]?.support }));
  const reasons = cells.flatMap(({ harness, support }) =>
    support && support.level !== "supported" ? [{ harness, note: support.note }] : [],
  );
  return (
    <tbody>
      <tr>
        <th scope="rowgroup" rowSpan={reasons.length > 0 ? 2 : 1}>
          {name}
        </th>
        {cells.map(({ harness, support }) => (
          <td key={harness}>{support && <Level support={support} />}</td>
        ))}
      </tr>
      {reasons.length > 0 && (
        <tr className="reasons">
          <td colSpan={cells.length}>
            {reasons.map(({ harness, note }) => (
              <p key={harness}>
                <strong>{harness}:</strong> <Prose text={note} />
              </p>
            ))}
          </td>
        </tr>
      )}
    </tbody>
  );
}

function Level({ support }: { support: Support }): ReactElement {
  const { label, icon: Icon, tone } = LEVELS[support.level];
  return (
    <span data-tone={tone}>
      <Icon aria-hidden />
      {label}
    </span>
  );
}
