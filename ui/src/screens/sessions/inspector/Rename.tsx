import { Pencil } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { Session } from "../../../bindings";
import { Button } from "../../../design/Button";
import { resetTitle } from "../../../estate/conversation";
import { renameSession } from "../../../estate/sessions";
import { LabelDialog } from "./LabelDialog";

export function Rename({ session: { id, title, renamed } }: { session: Session }): ReactElement {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button
        variant="quiet"
        icon={Pencil}
        aria-label="Rename"
        data-press="rename"
        onClick={() => setOpen(true)}
      />
      {isOpen && (
        <LabelDialog
          label="Title"
          help="Your title always wins, and other sessions can see it."
          initial={title}
          save={(text) => renameSession(id, text)}
          reset={renamed ? { label: "Use its own title", run: () => resetTitle(id) } : undefined}
          onClose={() => setOpen(false)}
        />
      )}
    </>
  );
}
