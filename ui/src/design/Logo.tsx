import type { ReactElement } from "react";
import icon from "../../../icons/icon.svg";

export function Logo({ size }: { size: number }): ReactElement {
  return <img src={icon} width={size} height={size} alt="" />;
}
