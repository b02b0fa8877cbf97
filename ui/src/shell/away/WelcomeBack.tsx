import { ChevronDown, ChevronUp, Moon } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { AwaySummary } from "../../bindings";
import { Button } from "../../design/Button";
import { Mark } from "../../design/Mark";
import { Notice } from "../../design/Notice";
import { dayAndTime } from "../../design/text/time";
import { shortCount } from "../../design/text/tokens";
import { Unanswered } from "../../entities/host/Unanswered";
import type { Gaps } from "../../estate/gather";
import { AwayLines } from "./AwayLines";
import { OUTCOMES, tally } from "./outcomes";
import "./away.css";

interface WelcomeBackProps {
  summary: AwaySummary;
  gaps: Gaps;
  onDismiss: () => void;
}

/** The lines open in place, so that they stay at hand while the owner visits each one's screen. */
export function WelcomeBack({ summary, gaps, onDismiss }: WelcomeBackProps): ReactElement {
  const [isOpen, setOpen] = useState(false);
  const { since, until, groups, spent } = summary;
  const tokens = spent.projects.reduce((sum, project) => sum + project.tokens, 0);
  const actions = (
    <>
      <Button
        variant="quiet"
        icon={isOpen ? ChevronDown : ChevronUp}
        aria-expanded={isOpen}
        data-press={isOpen ? undefined : "away"}
        onClick={() => setOpen(!isOpen)}
      >
        What happened
      </Button>
      <Button onClick={onDismiss}>Got it</Button>
    </>
  );
  return (
    <section className="away" aria-label="While you were away" data-show={isOpen ? "away" : undefined}>
      {isOpen && <AwayLines summary={summary} />}
      <Notice tone="neutral" icon={Moon} actions={actions}>
        <span className="away-tallies">
          <strong title={`From ${dayAndTime(since, Date.now())} to ${dayAndTime(until, Date.now())}`}>
            While you were away
          </strong>
          {groups.map((group) => (
            <Mark key={group.outcome} look={{ ...OUTCOMES[group.outcome], label: tally(group) }} />
          ))}
          {tokens > 0 && (
            <span>
              {shortCount(tokens)}
              {spent.unknown_sessions > 0 && "+"} tokens
            </span>
          )}
        </span>
        <Unanswered gaps={gaps} />
      </Notice>
    </section>
  );
}
