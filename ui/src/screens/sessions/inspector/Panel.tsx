import { Maximize2, Minimize2, X } from "lucide-react";
import { type ReactElement, type ReactNode, useLayoutEffect } from "react";
import { Button } from "../../../design/Button";
import { usePanelFocus } from "../../../design/focus";
import { useEscape } from "../../../design/useEscape";
import { Verbatim } from "../../../design/Verbatim";
import { useNavigation } from "../../../navigation/place";
import { INSPECTOR_WIDTH } from "../graph/geometry";
import "./inspector.css";

/** "wide" leaves one column of sessions in view, and "full" covers them all. */
export type Size = "side" | "wide" | "full";

interface PanelProps {
  session: string;
  title: string;
  size: Size;
  onResize: (size: Size) => void;
  /** Goes beside the title. */
  rename?: ReactNode;
  /** The line under the title. */
  about: ReactNode;
  children: ReactNode;
}

/** The inspector's frame. */
export function Panel({ session, title, size, onResize, rename, about, children }: PanelProps): ReactElement {
  const { go } = useNavigation();
  const close = (): void => go({ session: null });
  useEscape(close);
  const panel = usePanelFocus(session);
  const isSide = size === "side";
  // What it covers keeps its size, so that no node moves, but must be out of the keyboard's reach.
  useLayoutEffect(() => {
    if (size !== "full") return;
    const covered = [...(panel.current?.parentElement?.children ?? [])].filter((it) => it !== panel.current);
    for (const element of covered) element.setAttribute("inert", "");
    return () => {
      for (const element of covered) element.removeAttribute("inert");
    };
  });
  return (
    <aside
      ref={panel}
      className="inspector"
      aria-label="Inspector"
      data-size={size}
      style={isSide ? { width: INSPECTOR_WIDTH } : undefined}
    >
      <header>
        <div className="inspector-title">
          <h2 className="truncate spacer" title={title}>
            <Verbatim text={title} />
          </h2>
          {rename}
          <Button
            variant="quiet"
            icon={isSide ? Maximize2 : Minimize2}
            aria-label={isSide ? "Show at full width" : "Narrow the inspector"}
            onClick={() => onResize(isSide ? "full" : "side")}
          />
          <Button variant="quiet" icon={X} aria-label="Close the inspector" onClick={close} />
        </div>
        <div className="inspector-line">{about}</div>
      </header>
      {children}
    </aside>
  );
}
