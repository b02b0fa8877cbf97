import { lazy, type ReactElement, Suspense } from "react";
import { Unread } from "../Unread";
import type { ChangeSetProps } from "./props";

const ChangedFiles = lazy(async () => ({ default: (await import("./ChangedFiles")).ChangedFiles }));

/** A diff of many files. Its code is loaded when one is first shown. */
export function ChangeSet(props: ChangeSetProps): ReactElement {
  return (
    <Suspense fallback={<Unread error={null} />}>
      <ChangedFiles {...props} />
    </Suspense>
  );
}
