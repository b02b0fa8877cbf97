import { type ReactElement, type ReactNode, useContext } from "react";
import { Sought } from "../../../design/Marked";
import { ReadingContext } from "./reading";

interface PlaceProps {
  cursor: string;
  kind: string;
  children: ReactNode;
}

/** One thing in a conversation: what the view holds still, and what a search marks. */
export function Place({ cursor, kind, children }: PlaceProps): ReactElement {
  const { hit } = useContext(ReadingContext);
  const isHit = hit?.cursor === cursor;
  return (
    <div className="said" data-kind={kind} data-anchor data-hit={isHit || undefined}>
      <Sought value={isHit ? hit.snippet[1] : ""}>{children}</Sought>
    </div>
  );
}
