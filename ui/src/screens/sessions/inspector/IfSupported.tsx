import type { ReactElement, ReactNode } from "react";
import type { Support } from "../../../bindings";
import { Prose } from "../../../design/Prose";

/** Keeps what a harness can't report from passing for none, or for zero. */
export function IfSupported({
  support,
  children,
}: {
  support?: Support;
  children?: ReactNode;
}): ReactElement {
  if (support?.level !== "unsupported") return <>{children}</>;
  return (
    <>
      Unsupported
      <p className="faint">
        <Prose text={support.note} />
      </p>
    </>
  );
}
