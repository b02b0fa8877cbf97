import type { ReactElement } from "react";
import type { Rewind } from "../../bindings";
import { Fact, Facts } from "../../design/Facts";
import { plural } from "../../design/text/plural";
import { Path } from "../Path";
import { CappedList } from "./CappedList";

export function changesNothing({ changed, git }: Rewind): boolean {
  return changed.length === 0 && git.length === 0;
}

/** What a rewind would do, or has done. What is hardest to notice afterwards comes first. */
export function RewindFacts({ rewind }: { rewind: Rewind }): ReactElement {
  const { checkout, changed, deleted, git, later_commits, skipped, saved } = rewind;
  const isDone = saved !== null;
  const gone = new Set(deleted);
  const written = changed.filter((path) => !gone.has(path));
  return (
    <Facts>
      <Fact label="Where">
        <Path path={checkout} />
      </Fact>
      {later_commits.length > 0 && (
        <Fact label="Later commits">
          <strong>{isDone ? "Taken off their branch" : "These leave their branch"}</strong>
          <CappedList lines={later_commits} />
        </Fact>
      )}
      <Files label={isDone ? "Deleted" : "Deletes"} paths={deleted} />
      <Files label={isDone ? "Put back" : "Puts back"} paths={written} />
      {git.length > 0 && (
        <Fact label="In git">
          <CappedList lines={git} />
        </Fact>
      )}
      {skipped.length > 0 && (
        <Fact label={isDone ? "Skipped" : "Leaves as it is"}>
          <CappedList lines={skipped} />
        </Fact>
      )}
    </Facts>
  );
}

function Files({ label, paths }: { label: string; paths: string[] }): ReactElement | null {
  if (paths.length === 0) return null;
  return (
    <Fact label={label}>
      <strong>{plural(paths.length, "file")}</strong>
      <CappedList lines={paths} isCode />
    </Fact>
  );
}
