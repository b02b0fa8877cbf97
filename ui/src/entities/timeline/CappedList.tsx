import { type ReactElement, useState } from "react";
import { Verbatim } from "../../design/Verbatim";

/** A rewind can name a million files, which no window can draw. */
const MOST = 200;

interface CappedListProps {
  lines: string[];
  inView?: number;
  isCode?: boolean;
}

export function CappedList({ lines, inView = 6, isCode }: CappedListProps): ReactElement {
  const [isOpen, setOpen] = useState(false);
  const shown = lines.slice(0, isOpen ? MOST : inView);
  const hidden = lines.length - shown.length;
  return (
    <ul className="capped-list">
      {shown.map((line, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: lines can repeat, as the subjects of commits do.
        <li key={index} className={isCode ? "mono" : undefined}>
          <Verbatim text={line} />
        </li>
      ))}
      {lines.length > inView && (
        <li className="faint">
          {hidden > 0 && `and ${hidden} more · `}
          <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            {isOpen ? "Show fewer" : "Show more"}
          </button>
        </li>
      )}
    </ul>
  );
}
