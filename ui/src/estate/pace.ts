import type { Topic } from "../bindings";

/** A gesture is over once it has been still for this long. */
const STILL_MS = 100;
const LONGEST_WAIT_MS = 1000;

let movedAt = Number.NEGATIVE_INFINITY;

/** Called at each step of a pan or a zoom. */
export function noteGesture(): void {
  movedAt = performance.now();
}

/** Passes changes on at once, but gathers them during a gesture, whose frames a redraw would take. A request never waits. */
export function paced(pass: (topics: Topic[]) => void): (topics: Topic[]) => void {
  const gathered = new Set<Topic>();
  let since = 0;
  let timer: ReturnType<typeof setTimeout> | undefined;

  function passWhenDue(): void {
    clearTimeout(timer);
    const wait = Math.min(movedAt + STILL_MS, since + LONGEST_WAIT_MS) - performance.now();
    if (wait > 0 && !gathered.has("approvals")) {
      timer = setTimeout(passWhenDue, wait);
      return;
    }
    pass([...gathered]);
    gathered.clear();
  }

  return (topics) => {
    if (gathered.size === 0) since = performance.now();
    for (const topic of topics) gathered.add(topic);
    passWhenDue();
  };
}
