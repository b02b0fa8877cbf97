import { X } from "lucide-react";
import type { ReactElement } from "react";
import { Button } from "../Button";
import "./LineComment.css";

interface LineCommentProps {
  label: string;
  placeholder: string;
  text: string;
  /** The owner has just asked for this box. */
  isNew?: boolean;
  /** Null takes the comment away. */
  onChange: (text: string | null) => void;
}

export function LineComment({ label, placeholder, text, isNew, onChange }: LineCommentProps): ReactElement {
  return (
    <div className="line-comment">
      <textarea
        className="field"
        aria-label={label}
        placeholder={placeholder}
        rows={Math.min(8, text.split("\n").length + 1)}
        // biome-ignore lint/a11y/noAutofocus: only the box that the owner has just asked for.
        autoFocus={isNew}
        value={text}
        onChange={(event) => onChange(event.target.value)}
      />
      <Button variant="quiet" icon={X} aria-label="Remove the comment" onClick={() => onChange(null)} />
    </div>
  );
}
