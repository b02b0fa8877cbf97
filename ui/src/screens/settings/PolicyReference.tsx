import { ChevronRight } from "lucide-react";
import type { ReactElement } from "react";
import { Section } from "../../design/Section";
import { policyTables } from "../../estate/policyTables";
import { listPrices } from "./listPrices";

export function PolicyReference(): ReactElement {
  return (
    <Section title="Keys and defaults" about="Every table is optional.">
      <div className="panel reference">
        {policyTables().map((table) => (
          <Entry key={table.name} {...table} columns={["Key", "Default", "Meaning"]} />
        ))}
        <Entry
          name="built-in prices"
          about="Today’s list prices for a million tokens, from genai-prices"
          columns={["Model", "Input", "Output"]}
          rows={listPrices(new Date())}
        />
      </div>
    </Section>
  );
}

interface EntryProps {
  name: string;
  about: string;
  columns: string[];
  rows: Array<[string, string, string]>;
}

function Entry({ name, about, columns, rows }: EntryProps): ReactElement {
  return (
    <details>
      <summary>
        <ChevronRight aria-hidden />
        <code>{name}</code>
        <span className="faint">{about}</span>
      </summary>
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column}>{column}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(([key, second, third]) => (
            <tr key={key}>
              <td>
                <code>{key}</code>
              </td>
              <td>{second}</td>
              <td>{third}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </details>
  );
}
