import type { ReactElement } from "react";
import { plural } from "../../design/text/plural";
import { useLinesChanged } from "../../estate/sessions";
import "./work.css";

export function LinesChanged({ session }: { session: string }): ReactElement | null {
  const changed = useLinesChanged(session);
  if (!changed?.files) return null;
  const { files, added, removed } = changed;
  const words = `${plural(added, "line")} added and ${removed} removed, in ${plural(files, "file")}`;
  return (
    <span className="lines-changed" role="img" aria-label={words} title={words}>
      {added > 0 && <span data-tone="good">+{added}</span>}
      {removed > 0 && <span data-tone="danger">−{removed}</span>}
      {added + removed === 0 && plural(files, "file")}
    </span>
  );
}
