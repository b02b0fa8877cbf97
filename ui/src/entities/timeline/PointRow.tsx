import { ChevronRight } from "lucide-react";
import { type ReactElement, useState } from "react";
import { Ago } from "../../design/Ago";
import { Verbatim } from "../../design/Verbatim";
import { Path } from "../Path";
import { PointDetail, type PointProps } from "./PointDetail";
import { CAUSES, changedWords } from "./words";

interface PointRowProps extends PointProps {
  /** The title of its session. */
  author: string | undefined;
  isElsewhere: boolean;
}

export function PointRow({ author, isElsewhere, ...detail }: PointRowProps): ReactElement {
  const { point } = detail;
  const [isOpen, setOpen] = useState(false);
  const { title, who } = CAUSES[point.cause];
  return (
    <li className="point">
      <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <ChevronRight aria-hidden />
        <span className="point-call">
          {point.cause === "call" && point.call ? (
            <code>
              <Verbatim text={point.call} />
            </code>
          ) : (
            <Verbatim text={point.call ?? title} />
          )}
        </span>
        <span className="point-size">{changedWords(point)}</span>
        <span className="point-by truncate faint">
          <Ago at={point.at} />
          {(author ?? who) && <Verbatim text={` · ${author ?? who}`} />}
          {isElsewhere && (
            <>
              {" · in "}
              <Path path={point.checkout} />
            </>
          )}
        </span>
        <span className="point-size faint">Point {point.id}</span>
      </button>
      {isOpen && <PointDetail {...detail} />}
    </li>
  );
}
