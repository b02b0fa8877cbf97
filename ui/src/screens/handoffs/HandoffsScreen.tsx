import type { ReactElement } from "react";
import { useNavigation } from "../../navigation/place";
import { HandoffList } from "./HandoffList";
import { HandoffPage } from "./HandoffPage";
import "./handoffs.css";

export function HandoffsScreen(): ReactElement {
  const { item } = useNavigation().place;
  return item ? <HandoffPage key={item} id={item} /> : <HandoffList />;
}
