import { type Dimensions, ReactFlowProvider } from "@xyflow/react";
import { type ReactElement, useLayoutEffect, useRef, useState } from "react";
import type { Session } from "../../../bindings";
import { Canvas } from "./Canvas";
import "@xyflow/react/dist/base.css";
import "./graph.css";

export function SessionGraph({ sessions }: { sessions: Session[] }): ReactElement {
  const frame = useRef<HTMLElement>(null);
  const [room, setRoom] = useState<{ width: number; view: Dimensions }>();

  useLayoutEffect(() => {
    const graph = frame.current;
    const page = graph?.parentElement;
    if (!graph || !page) return;
    // Nodes are laid out for the page's width, rather than the graph's, so that opening the inspector moves none.
    const measure = (): void =>
      setRoom({ width: page.clientWidth, view: { width: graph.clientWidth, height: graph.clientHeight } });
    measure();
    const observer = new ResizeObserver(measure);
    observer.observe(graph);
    return () => observer.disconnect();
  }, []);

  return (
    <section className="graph" aria-label="Session graph" ref={frame}>
      {room && (
        <ReactFlowProvider>
          <Canvas sessions={sessions} {...room} />
        </ReactFlowProvider>
      )}
    </section>
  );
}
