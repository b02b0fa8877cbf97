import { type Dimensions, ReactFlowProvider } from "@xyflow/react";
import { type ReactElement, useLayoutEffect, useRef, useState } from "react";
import type { TitledSession } from "../../../estate/sessions";
import { useNavigation } from "../../../navigation/place";
import { Canvas } from "./Canvas";
import { useLinks } from "./useLinks";
import "@xyflow/react/dist/base.css";
import "./graph.css";

export function SessionGraph({ sessions }: { sessions: TitledSession[] }): ReactElement {
  // The first layout waits for the links, since no node moves when one comes later.
  const links = useLinks(sessions, useNavigation().place.session);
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
      {room && links && (
        <ReactFlowProvider>
          <Canvas sessions={sessions} links={links} {...room} />
        </ReactFlowProvider>
      )}
    </section>
  );
}
