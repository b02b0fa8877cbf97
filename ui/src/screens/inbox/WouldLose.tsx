import { CircleHelp, TrendingUp } from "lucide-react";
import type { ReactElement } from "react";
import type { Loss, LostCommits, LostFile } from "../../bindings";
import { Ago } from "../../design/Ago";
import { Badge } from "../../design/Badge";
import { plural } from "../../design/text/plural";
import { size } from "../../design/text/size";
import { Verbatim } from "../../design/Verbatim";
import "./loss.css";

const FILES_IN_VIEW = 5;

/** What a command would destroy, as it was measured. */
export function WouldLose({ loss }: { loss: Loss }): ReactElement {
  const { files, file_count, commits, unmeasured, has_grown } = loss;
  const isMeasured = file_count > 0 || commits.length > 0;
  return (
    <div className="loss">
      {has_grown && (
        <Badge tone="attention" icon={TrendingUp}>
          Grown since your earlier yes
        </Badge>
      )}
      {file_count > 0 && (
        <div>
          <strong>{plural(file_count, "file")}</strong>
          {loss.lines > 0 && `, ${plural(loss.lines, "line")}`}
          {loss.untracked_count > 0 && <span className="faint"> · {loss.untracked_count} not in git</span>}
          <Files files={files.slice(0, FILES_IN_VIEW)} />
          {file_count > FILES_IN_VIEW && (
            <details>
              <summary>{file_count - FILES_IN_VIEW} more</summary>
              <Files files={files.slice(FILES_IN_VIEW)} />
              {file_count > files.length && <p className="faint">and {file_count - files.length} others</p>}
            </details>
          )}
        </div>
      )}
      {commits.map((lost) => (
        <Commits key={`${lost.name} ${lost.tip}`} {...lost} />
      ))}
      {unmeasured.length > 0 ? (
        <p className="loss-mark">
          <CircleHelp aria-hidden />
          <span>
            {isMeasured ? "Perhaps more. " : "Unknown. "}
            Watchbill could not measure {isMeasured ? "all of this" : "this"}:{" "}
            <Verbatim text={unmeasured.join(", ")} />.
          </span>
        </p>
      ) : (
        !isMeasured && <p>No file or commit that Watchbill could find.</p>
      )}
    </div>
  );
}

function Files({ files }: { files: LostFile[] }): ReactElement {
  return (
    <ul className="loss-files">
      {files.map(({ path, standing, lines, bytes }) => (
        <li key={path}>
          <code className="truncate" title={path}>
            <Verbatim text={path} />
          </code>
          <span>{standing === "outside" ? "not in git" : standing}</span>
          <span>{lines === null ? size(bytes) : plural(lines, "line")}</span>
        </li>
      ))}
    </ul>
  );
}

function Commits({ keeper, name, count, subjects, as_of }: LostCommits): ReactElement {
  return (
    <div>
      <strong>{keeper === "stash" ? "The stash" : count ? plural(count, "commit") : "No commits"}</strong>
      {keeper === "stash" ? " " : " that only "}
      <code>
        <Verbatim text={name} />
      </code>
      {keeper !== "stash" && " has"}
      {keeper === "remote" && (
        <span className="faint">
          {" "}
          · as of the last fetch or push
          {as_of && (
            <>
              , <Ago at={as_of} />
            </>
          )}
        </span>
      )}
      <ul className="loss-commits">
        {[...new Set(subjects)].map((subject) => (
          <li key={subject} className="truncate">
            <Verbatim text={subject} />
          </li>
        ))}
        {count > subjects.length && <li>and {count - subjects.length} more</li>}
      </ul>
    </div>
  );
}
