import { X } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import { Button } from "./Button";
import { Modal } from "./Modal";
import { Verbatim } from "./Verbatim";
import "./Reading.css";

interface ReadingProps {
  title: string;
  onClose: () => void;
  children: ReactNode;
}

/** A dialog for text that is too long and too wide for the inspector. */
export function Reading({ title, onClose, children }: ReadingProps): ReactElement {
  return (
    <Modal label={title} onClose={onClose}>
      <header className="reading-title">
        <h2 className="truncate spacer">
          <Verbatim text={title} />
        </h2>
        <Button variant="quiet" icon={X} aria-label="Close" onClick={onClose} />
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
      <div className="reading" tabIndex={0}>
        {children}
      </div>
    </Modal>
  );
}

interface PassageProps {
  title: string;
  text: string | null | undefined;
  /** What to say when there is no text. */
  otherwise: string;
}

export function Passage({ title, text, otherwise }: PassageProps): ReactElement {
  return (
    <section aria-label={title}>
      <h3 className="section-title">{title}</h3>
      {text ? (
        <pre className="well">
          <Verbatim text={text} />
        </pre>
      ) : (
        <p className="faint">{otherwise}</p>
      )}
    </section>
  );
}
