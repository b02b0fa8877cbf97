import type { ReactElement } from "react";
import { clockTime, fullTime } from "../../../design/text/time";
import { Unread } from "../../../design/Unread";
import { Verbatim } from "../../../design/Verbatim";
import { useActivity } from "../../../estate/sessions";

export function ActivityPanel({ session }: { session: string }): ReactElement {
  const { data, error } = useActivity(session);
  if (!data || error) return <Unread error={error} />;
  if (data.length === 0)
    return <p className="faint">Nothing yet. Its commands and edits will be listed here.</p>;
  return (
    <ol className="activity">
      {data
        .toSorted((a, b) => b.seq - a.seq)
        .map(({ seq, at, text }) => (
          <li key={seq}>
            <time dateTime={at} title={fullTime(at)}>
              {clockTime(at)}
            </time>
            <span>
              <Verbatim text={text} />
            </span>
          </li>
        ))}
    </ol>
  );
}
