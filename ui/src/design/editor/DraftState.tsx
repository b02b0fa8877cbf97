import { PencilLine } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "../Badge";
import { Button } from "../Button";
import type { FileDraft } from "./useFileDraft";

/** Marks a draft, and offers to discard it. With no draft, the children say how the file stands. */
export function DraftState({ draft, children }: { draft: FileDraft; children: ReactNode }): ReactNode {
  if (!draft.isDirty) return children;
  return (
    <>
      <Badge tone="attention" icon={PencilLine}>
        Draft
      </Badge>
      <Button variant="quiet" onClick={draft.discard}>
        Discard draft
      </Button>
    </>
  );
}
