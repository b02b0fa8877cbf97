import { CircleCheck, Undo2 } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { Rewind } from "../../bindings";
import { Button } from "../../design/Button";
import { Dialog } from "../../design/Dialog";
import { Notice } from "../../design/Notice";
import { RewindFacts } from "./RewindFacts";
import { RewindPreview } from "./RewindPreview";
import type { RewindTarget } from "./target";
import "./timeline.css";

interface RewindDialogProps {
  project: string;
  target: RewindTarget;
  onDone?: () => void;
  onClose: () => void;
}

/** Shows a rewind, does it, and then offers the one that takes it back, which is shown first in its turn. */
export function RewindDialog({ project, target: first, onDone, onClose }: RewindDialogProps): ReactElement {
  const [target, setTarget] = useState(first);
  const [done, setDone] = useState<{ rewind: Rewind; path: string } | null>(null);
  if (!done) {
    return (
      <RewindPreview
        project={project}
        target={target}
        onDone={(rewind, path) => {
          setDone({ rewind, path });
          onDone?.();
        }}
        onClose={onClose}
      />
    );
  }
  const { saved, skipped } = done.rewind;
  const footer = (
    <>
      {saved !== null && (
        <Button
          icon={Undo2}
          onClick={({ detail }) => {
            // The second half of a double click on Rewind can land here.
            if (detail > 1) return;
            setTarget({ point: saved, title: "Take the rewind back", path: done.path });
            setDone(null);
          }}
        >
          Take it back…
        </Button>
      )}
      <Button onClick={({ detail }) => detail < 2 && onClose()}>Done</Button>
    </>
  );
  return (
    <Dialog title={target.title} footer={footer} onClose={onClose}>
      <Notice tone={skipped.length > 0 ? "attention" : "good"} icon={CircleCheck}>
        {/* The focus starts on these words, so that a second Enter presses nothing. */}
        <strong tabIndex={-1} ref={takeFocus} className="rewind-done">
          {skipped.length > 0 ? "Rewound, but for what was skipped." : "Rewound."}
        </strong>{" "}
        What it replaced is saved as point {saved}.
      </Notice>
      <RewindFacts rewind={done.rewind} />
    </Dialog>
  );
}

function takeFocus(element: HTMLElement | null): void {
  element?.focus();
}
