import { type ReactElement, useState } from "react";
import { type Segment, Segmented } from "../../design/Segmented";
import { Unread } from "../../design/Unread";
import { usePacket } from "../../estate/ledger";

const LENGTHS: Segment<"opening" | "full">[] = [
  { value: "opening", label: "Opening" },
  { value: "full", label: "Full" },
];

export function PacketView({ project }: { project: string }): ReactElement {
  const [length, setLength] = useState<"opening" | "full">("opening");
  const { data, error } = usePacket(project, length === "full");
  return (
    <div className="packet">
      <header>
        <div className="spacer">
          <h2>
            {length === "full"
              ? "What a session gets when it asks for more"
              : "What a new session would be told"}
          </h2>
          <p className="faint">
            Built from the goal, the records, the ledger and git, with no model call.
            {data && ` ${new TextEncoder().encode(data).length.toLocaleString("en")} bytes.`}
          </p>
        </div>
        <Segmented label="Length" segments={LENGTHS} value={length} onChange={setLength} />
      </header>
      <Unread data={data} error={error} />
      {data && (
        <pre>
          {data
            .trimEnd()
            .split("\n")
            .map((line, index) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: a line has no identity but its place.
              <span key={index}>{line}</span>
            ))}
        </pre>
      )}
    </div>
  );
}
