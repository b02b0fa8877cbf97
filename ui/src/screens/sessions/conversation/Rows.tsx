import { Info } from "lucide-react";
import { memo, type ReactElement, useContext, useMemo, useState } from "react";
import type { Said } from "../../../bindings";
import { Button } from "../../../design/Button";
import { Failure } from "../../../design/Failure";
import { Marked } from "../../../design/Marked";
import { Markdown } from "../../../design/markdown/Markdown";
import { dayAndTime, fullTime } from "../../../design/text/time";
import { Unread } from "../../../design/Unread";
import { useConversation } from "../../../estate/conversation";
import { CallRow, Run } from "./Calls";
import { Fold } from "./Fold";
import { Place } from "./Place";
import { ReadingContext } from "./reading";
import { rowsOf } from "./runs";

/** A prompt beyond this, such as a pasted log, is folded to its start. */
const LONG_PROMPT = { characters: 900, lines: 12 };

interface RowsProps {
  said: Said[];
  /** A subagent's prompts come from its session, and not from the owner. */
  isLane: boolean;
}

export function Rows({ said, isLane }: RowsProps): ReactElement {
  const [keys] = useState(() => new Map<string, string>());
  const rows = useMemo(() => rowsOf(said, keys), [said, keys]);
  return (
    <>
      {rows.map((row) =>
        "calls" in row ? (
          <Run key={row.key} calls={row.calls} />
        ) : (
          <Thing key={row.key} said={row.said} isLane={isLane} />
        ),
      )}
    </>
  );
}

const Thing = memo(function Thing({ said, isLane }: { said: Said; isLane: boolean }): ReactElement {
  const { cursor, at, part } = said;
  const isHit = useContext(ReadingContext).hit?.cursor === cursor;
  if (part.kind === "call") {
    return (
      <CallRow call={{ ...part, cursor }}>{part.lane !== null && <Subagent lane={part.lane} />}</CallRow>
    );
  }
  return (
    <Place cursor={cursor} kind={part.kind}>
      {part.kind === "prompt" && (
        <Prompt from={isLane ? "Its session" : "You"} at={at} text={part.text} isHit={isHit} />
      )}
      {part.kind === "reply" && (
        <>
          <span className="visually-hidden">The agent:</span>
          <Markdown text={part.text} />
        </>
      )}
      {part.kind === "compaction" && <Compaction summary={part.summary} isHit={isHit} />}
      {part.kind === "notice" && (
        <>
          <Info aria-hidden />
          <p>
            <Marked text={part.text} />
          </p>
        </>
      )}
    </Place>
  );
});

interface PromptProps {
  from: string;
  at: string | null;
  text: string;
  isHit: boolean;
}

function Prompt({ from, at, text, isHit }: PromptProps): ReactElement {
  const [isWhole, setWhole] = useState(isHit);
  const start = text
    .slice(0, LONG_PROMPT.characters)
    .split("\n", LONG_PROMPT.lines)
    .join("\n")
    .replace(/\p{Cs}$/u, "");
  const isLong = start.length < text.trimEnd().length;
  return (
    <>
      <div className="said-by">
        <strong>{from}</strong>
        {at && (
          <time dateTime={at} title={fullTime(at)}>
            {dayAndTime(at, Date.now())}
          </time>
        )}
      </div>
      <p>
        <Marked text={isLong && !isWhole ? `${start}…` : text} />
      </p>
      {isLong && (
        <Fold isOpen={isWhole} onToggle={() => setWhole(!isWhole)}>
          The whole prompt
        </Fold>
      )}
    </>
  );
}

function Compaction({ summary, isHit }: { summary: string | null; isHit: boolean }): ReactElement {
  const [isOpen, setOpen] = useState(isHit);
  if (summary === null) return <p className="compacted">Context compacted</p>;
  return (
    <>
      <div className="compacted">
        <Fold isOpen={isOpen} onToggle={() => setOpen(!isOpen)}>
          Context compacted
        </Fold>
      </div>
      {isOpen && (
        <div className="nested">
          <Markdown text={summary} />
        </div>
      )}
    </>
  );
}

function Subagent({ lane }: { lane: string }): ReactElement {
  const reading = useContext(ReadingContext);
  // A cursor means nothing in another record.
  const inner = useMemo(() => ({ ...reading, hit: undefined }), [reading]);
  const { stretch, error, more } = useConversation({
    session: reading.session,
    lane,
    isWorking: reading.isWorking,
  });
  return (
    <div className="subagent nested">
      <Unread data={stretch} error={error} />
      <Failure error={more.error} />
      {stretch?.older != null && (
        <Button
          variant="quiet"
          disabledBecause={more.isPending && "Reading"}
          onClick={() => more.mutate("older")}
        >
          Show earlier
        </Button>
      )}
      {stretch?.said.length === 0 && <p className="faint">The subagent has said nothing yet.</p>}
      <ReadingContext value={inner}>{stretch && <Rows said={stretch.said} isLane />}</ReadingContext>
    </div>
  );
}
