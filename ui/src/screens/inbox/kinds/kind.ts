import type { LucideIcon } from "lucide-react";
import type { ReactElement } from "react";
import type { Approval, ApprovalState } from "../../../bindings";
import type { Wording } from "../../../design/look";

type Part = (approval: Approval) => ReactElement | null;

/** All that differs between kinds of request, on the card and in the history. */
export interface Kind {
  icon: LucideIcon;
  /** Comes before the asker's name. */
  from: string;
  /** Its row in the history. */
  Line: Part;
  /** Exactly what is decided. */
  Subject: Part;
  Grounds: Part;
  /** Left out where deciding runs nothing. */
  undo?: string | Part;
  Buttons: (props: { approval: Approval }) => ReactElement;
  /** Stands in for any buttons above the last row once it is settled, so that the card keeps its height. */
  Settled?: Part;
  /** Where the usual words for a state would be wrong. */
  outcomes?: Partial<Record<ApprovalState, Wording>>;
}
