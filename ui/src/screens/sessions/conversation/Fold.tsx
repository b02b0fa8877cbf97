import { ChevronRight } from "lucide-react";
import type { ReactElement, ReactNode } from "react";

interface FoldProps {
  isOpen: boolean;
  onToggle: () => void;
  children: ReactNode;
}

/** The one line that something is folded to. */
export function Fold({ isOpen, onToggle, children }: FoldProps): ReactElement {
  return (
    <button type="button" className="fold" aria-expanded={isOpen} onClick={onToggle}>
      <ChevronRight aria-hidden />
      {children}
    </button>
  );
}
