import { lazy, type ReactElement, Suspense } from "react";
import type { Session } from "../../../bindings";
import { Unread } from "../../../design/Unread";

const Review = lazy(async () => ({ default: (await import("./review/Review")).Review }));

/** The code that reads a diff is loaded when one is first shown. */
export function ChangesPanel({ session }: { session: Session }): ReactElement {
  return (
    <Suspense fallback={<Unread error={null} />}>
      <Review key={session.id} session={session} />
    </Suspense>
  );
}
