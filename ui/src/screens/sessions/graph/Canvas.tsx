import { Background, type CoordinateExtent, type Dimensions, ReactFlow, useReactFlow } from "@xyflow/react";
import { type ReactElement, useEffect, useEffectEvent, useMemo } from "react";
import { useByClock } from "../../../design/text/useByClock";
import { useLanes } from "../../../estate/lanes";
import { noteGesture } from "../../../estate/pace";
import type { TitledSession } from "../../../estate/sessions";
import { useNavigation } from "../../../navigation/place";
import { edgesOf } from "./edges";
import { laneEdges, nodesOf } from "./elements";
import { GraphControls } from "./GraphControls";
import { MARGIN, MIN_ZOOM } from "./geometry";
import { FoldNode, LaneNode } from "./LaneNodes";
import { LinkEdge } from "./LinkEdge";
import type { Link } from "./links";
import { ProjectHeading } from "./ProjectHeading";
import { SessionNode } from "./SessionNode";
import { useDrawing } from "./useDrawing";
import { useUnchanged } from "./useUnchanged";

const NODE_TYPES = { session: SessionNode, heading: ProjectHeading, lane: LaneNode, fold: FoldNode };
const EDGE_TYPES = { link: LinkEdge };
const HOME = { x: 0, y: 0, zoom: 1 };
/** Past this many nodes, those out of view leave the page. Below it they stay, for Tab and for screen readers. */
const CROWD = 60;
const CONTROLS_HEIGHT = 30;

interface CanvasProps {
  sessions: TitledSession[];
  links: Link[];
  /** The width to lay out for, which includes the inspector's. */
  width: number;
  /** The part that is in view. */
  view: Dimensions;
}

export function Canvas({ sessions, links, width, view }: CanvasProps): ReactElement {
  const { place, go, projects } = useNavigation();
  const { drawing, tidy } = useDrawing(sessions, links, width);
  const lanes = useLanes().data;
  // Only lanes fold away with time.
  const now = useByClock((time) => (lanes?.length ? time : 0));
  const nodes = useMemo(
    () => nodesOf(drawing, projects, sessions, lanes ?? [], now),
    [drawing, projects, sessions, lanes, now],
  );
  const edges = useMemo(() => {
    const titles = new Map(sessions.map(({ id, title }) => [id, title]));
    return [...laneEdges(nodes, drawing), ...edgesOf(links, drawing, titles, place.session)];
  }, [sessions, links, nodes, drawing, place.session]);
  const keptNodes = useUnchanged(nodes);
  const keptEdges = useUnchanged(edges);
  const flow = useReactFlow();

  /** Pans by the least that brings a session into view, and that leaves no blank space at the right. */
  function reveal(session: string | null | undefined): void {
    const { zoom, ...from } = flow.getViewport();
    let x = Math.max(from.x, Math.min(0, view.width - drawing.width * zoom));
    let y = from.y;
    const box = session ? drawing.nodes.get(session) : undefined;
    if (box) {
      x = Math.max(MARGIN - box.x * zoom, Math.min(x, view.width - MARGIN - (box.x + box.width) * zoom));
      y = Math.max(MARGIN - box.y * zoom, Math.min(y, view.height - MARGIN - (box.y + box.height) * zoom));
    }
    flow.setViewport({ x, y, zoom });
  }
  function sessionOf(focused: HTMLElement): string | undefined {
    const node = nodes.find(({ id }) => id === focused.parentElement?.dataset.id);
    if (node?.type === "lane") return node.data.lane.session;
    return node?.type === "fold" ? node.data.session : node?.id;
  }
  const revealSelected = useEffectEvent(reveal);
  useEffect(() => {
    if (flow.viewportInitialized && view.width > 0) revealSelected(place.session);
  }, [place.session, flow.viewportInitialized, view.width]);

  // The benchmark of the window's start reads this mark.
  useEffect(() => {
    if (flow.viewportInitialized) requestAnimationFrame(() => setTimeout(() => performance.mark("drawn")));
  }, [flow.viewportInitialized]);

  // Panning stops at the drawing's edges, so the owner can't get lost in blank canvas.
  const extent = useMemo(
    (): CoordinateExtent => [
      [0, 0],
      [Math.max(view.width, drawing.width), Math.max(view.height, drawing.height + CONTROLS_HEIGHT)],
    ],
    [view, drawing.width, drawing.height],
  );

  return (
    <>
      <ReactFlow
        nodes={keptNodes}
        edges={keptEdges}
        nodeTypes={NODE_TYPES}
        edgeTypes={EDGE_TYPES}
        defaultViewport={HOME}
        translateExtent={extent}
        minZoom={MIN_ZOOM}
        maxZoom={1.5}
        panOnScroll
        zoomOnDoubleClick={false}
        nodesDraggable={false}
        nodesConnectable={false}
        nodesFocusable={false}
        edgesFocusable={false}
        elementsSelectable={false}
        // By default React Flow takes Space and Backspace from the whole window.
        panActivationKeyCode={null}
        deleteKeyCode={null}
        onlyRenderVisibleElements={sessions.length > CROWD}
        proOptions={{ hideAttribution: true }}
        onMove={(gesture) => gesture && noteGesture()}
        onPaneClick={() => go({ session: null })}
        onFocus={({ target }) => target.matches(":focus-visible") && reveal(sessionOf(target))}
      >
        <Background gap={18} size={1.2} color="var(--line-strong)" />
      </ReactFlow>
      <GraphControls
        drawing={drawing}
        view={view}
        onTidy={() => {
          tidy();
          flow.setViewport(HOME);
        }}
      />
    </>
  );
}
