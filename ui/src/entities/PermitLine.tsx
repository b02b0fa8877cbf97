import type { ReactElement } from "react";
import type { Permit } from "../bindings";
import { Verbatim } from "../design/Verbatim";
import "./PermitLine.css";

export function PermitLine({
  permit: { rule, act, branches, is_confined, targets = [] },
}: {
  permit: Permit;
}): ReactElement {
  return (
    <p className="permit">
      <strong title={rule}>
        <Verbatim text={act} />
      </strong>
      {targets.length > 0 && "by"}
      {targets.map((target) => (
        <code key={target}>
          <Verbatim text={target} />
        </code>
      ))}
      {!is_confined && targets.length === 0 && "names no target, so it allows nothing"}
      {is_confined ? "on" : "while on"}
      {branches.map((branch) => (
        <code key={branch}>
          <Verbatim text={branch} />
        </code>
      ))}
    </p>
  );
}
