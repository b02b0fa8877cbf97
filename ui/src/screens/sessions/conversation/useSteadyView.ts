import { type RefObject, useLayoutEffect, useRef, useState } from "react";

/** This near the end counts as being there. */
const SLACK = 24;
/** The next page is read once the reader is within this of it. */
const AHEAD = 600;

/** What the view keeps in sight as its content changes. */
type Hold = "end" | "hit" | "place";

export interface Edges {
  isAtEnd: boolean;
  isNearStart: boolean;
  isNearEnd: boolean;
}

interface SteadyView extends Edges {
  /** For what scrolls. Its one child holds the content. */
  ref: RefObject<HTMLElement | null>;
  toEnd: () => void;
}

/**
 * Follows the end while the reader is there, and otherwise holds still what they are reading, whatever is added above
 * it. WebKit has no scroll anchoring of its own. `canFollow` is false while there are later pages to read.
 */
export function useSteadyView(first: Hold, canFollow: boolean): SteadyView {
  const ref = useRef<HTMLElement>(null);
  const hold = useRef(first);
  const mayFollow = useRef(canFollow);
  const settle = useRef(() => {});
  const [edges, setEdges] = useState<Edges>({
    isAtEnd: first === "end",
    isNearStart: false,
    isNearEnd: false,
  });

  useLayoutEffect(() => {
    const view = ref.current;
    const content = view?.firstElementChild;
    if (!view || !content) return;
    let anchors: Array<[Element, number]> = [];
    let lastTop = view.scrollTop;
    const offsetOf = (element: Element): number =>
      element.getBoundingClientRect().top - content.getBoundingClientRect().top;
    const below = (): number => view.scrollHeight - view.clientHeight - view.scrollTop;

    const restore = (): void => {
      const [element, offset = 0] = anchors.find(([{ isConnected }]) => isConnected) ?? [];
      const moved = element ? offsetOf(element) - offset : 0;
      if (Math.abs(moved) >= 1) view.scrollTop += moved;
    };
    const note = (): void => {
      const { top, bottom } = view.getBoundingClientRect();
      anchors = [];
      for (const element of content.querySelectorAll("[data-anchor]")) {
        const box = element.getBoundingClientRect();
        if (box.top > bottom) break;
        if (box.bottom > top) anchors.push([element, offsetOf(element)]);
      }
      lastTop = view.scrollTop;
      const isAtEnd = below() <= SLACK;
      if (hold.current !== "hit") hold.current = isAtEnd && mayFollow.current ? "end" : "place";
      const now: Edges = { isAtEnd, isNearStart: lastTop < AHEAD, isNearEnd: below() < AHEAD };
      setEdges((before) => (JSON.stringify(before) === JSON.stringify(now) ? before : now));
    };
    settle.current = () => {
      const hit =
        hold.current === "hit" && (content.querySelector(".match") ?? content.querySelector("[data-hit]"));
      if (hit) view.scrollTop = offsetOf(hit) - view.clientHeight / 3;
      else if (hold.current === "end") view.scrollTop = view.scrollHeight;
      else restore();
      note();
    };
    const onScroll = (): void => {
      // The event for a move made here comes a frame later, when there may be more content.
      if (view.scrollTop === lastTop) return;
      hold.current = "place";
      restore();
      note();
    };
    // What the reader unfolds must open downwards from where they pressed, even at the end.
    const onClick = ({ target }: Event): void => {
      if (target instanceof Element && target.closest("[aria-expanded]")) hold.current = "place";
    };

    const sizes = new ResizeObserver(() => settle.current());
    sizes.observe(view);
    sizes.observe(content);
    const listening = new AbortController();
    view.addEventListener("scroll", onScroll, { passive: true, signal: listening.signal });
    view.addEventListener("click", onClick, { capture: true, signal: listening.signal });
    return () => {
      sizes.disconnect();
      listening.abort();
    };
  }, []);

  useLayoutEffect(() => {
    // In this order, so that the last page's arrival does not carry the reader to its end.
    settle.current();
    mayFollow.current = canFollow;
  }, [canFollow]);

  function toEnd(): void {
    hold.current = "end";
    settle.current();
  }
  return { ref, toEnd, ...edges };
}
