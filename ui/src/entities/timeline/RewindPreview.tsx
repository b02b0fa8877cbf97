import { Equal, RefreshCw } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { Rewind } from "../../bindings";
import { Button } from "../../design/Button";
import { CommandLine } from "../../design/CommandLine";
import { Dialog } from "../../design/Dialog";
import { Failure } from "../../design/Failure";
import { Notice } from "../../design/Notice";
import { Verbatim } from "../../design/Verbatim";
import { Working } from "../../design/Working";
import { rewind, useRewindPreview } from "../../estate/points";
import { RefusalError } from "../../estate/refusal";
import { useCommand } from "../../estate/useCommand";
import { changesNothing, RewindFacts } from "./RewindFacts";
import type { RewindTarget } from "./target";
import { foldersOf } from "./words";

interface RewindPreviewProps {
  project: string;
  target: RewindTarget;
  onDone: (rewind: Rewind, path: string) => void;
  onClose: () => void;
}

const isStale = (error: unknown): boolean => error instanceof RefusalError && error.code === "stale";

/** A long preview can be scrolled past the place of a refusal. */
function bringIntoView(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "nearest" });
}

/** Enter in its field only shows another preview. The rewind does what was shown, or nothing. */
export function RewindPreview({ project, target, onDone, onClose }: RewindPreviewProps): ReactElement {
  const [path, setPath] = useState(target.path ?? "");
  const [typed, setTyped] = useState(path);
  const paths = path ? [path] : [];
  const preview = useRewindPreview(project, target.point, paths);
  const shown = preview.isFetching || preview.error ? undefined : preview.data;
  const run = useCommand(async (digest: string) => {
    try {
      onDone(await rewind(project, target.point, paths, digest), path);
    } catch (error) {
      if (isStale(error)) preview.refetch();
      throw error;
    }
  });
  function show(next: string): void {
    if (run.isPending) return;
    run.reset();
    setTyped(next);
    setPath(next);
    if (next === path) preview.refetch();
  }

  const obstacle =
    (run.isPending && "It is under way") ||
    (typed !== path && "Press Preview first, to see what that would do") ||
    (shown ? changesNothing(shown) && "It would change nothing" : "There is no preview yet");
  const footer = (
    <>
      <Button variant="quiet" onClick={onClose}>
        {run.isPending ? "Hide" : "Cancel"}
      </Button>
      <Button
        variant="danger"
        disabledBecause={obstacle}
        onClick={({ detail }) => shown && detail < 2 && run.mutate(shown.digest)}
      >
        {typed ? "Rewind this path" : "Rewind everything"}
      </Button>
    </>
  );
  return (
    <Dialog
      title={target.title}
      about={`Goes back to point ${target.point}. What that replaces is saved first, so it can be taken back.`}
      footer={footer}
      onSubmit={() => show(typed)}
      onClose={onClose}
    >
      {isStale(run.error) ? (
        <Notice tone="attention" icon={RefreshCw}>
          <strong>The checkout changed after the preview, so nothing was done.</strong> This is what the
          rewind would do now.
        </Notice>
      ) : (
        run.error && (
          <div ref={bringIntoView}>
            <Failure error={run.error} />
          </div>
        )
      )}
      {run.isPending && <Working>Rewinding</Working>}
      {target.call && <CommandLine command={target.call} />}
      <div className="rewind-scope">
        <input
          className="field"
          aria-label="Only this file or folder"
          placeholder="Everything, or type a file or folder from the checkout’s top"
          autoComplete="off"
          spellCheck={false}
          readOnly={run.isPending}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
        <Button type="submit">Preview</Button>
        {path && (
          <p>
            <span className="faint">Widen it to</span>
            {[...foldersOf(path).slice(0, 2), ""].map((wider) => (
              <Button key={wider} variant="quiet" onClick={() => show(wider)}>
                <span className="truncate">
                  <Verbatim text={wider || "Everything"} />
                </span>
              </Button>
            ))}
          </p>
        )}
      </div>
      {preview.isFetching ? <Working>Comparing</Working> : <Failure error={preview.error} />}
      {shown && changesNothing(shown) && (
        <Notice tone="neutral" icon={Equal}>
          There is nothing to put back{path && " at that path"}.
        </Notice>
      )}
      {shown && <RewindFacts rewind={shown} />}
    </Dialog>
  );
}
