import { ArrowRight } from "lucide-react";
import type { ReactElement } from "react";
import type { Session } from "../../bindings";
import { Verbatim } from "../../design/Verbatim";
import { GateMark } from "../../entities/session/GateMark";
import { HealthMark } from "../../entities/session/HealthMark";
import { endedRed, inTrouble, pastLimit } from "../../entities/session/vitals";
import { useSessions } from "../../estate/sessions";
import { useNavigation } from "../../navigation/place";

/** Sessions that have nothing to approve, and that the owner must still hear of. */
export function InTrouble(): ReactElement | null {
  const { go } = useNavigation();
  const troubled = useSessions().data?.filter(inTrouble);
  if (!troubled?.length) return null;
  return (
    <section className="in-trouble" aria-label="Needs a look">
      <h2 className="section-title">Needs a look</h2>
      <ul>
        {troubled.map((session) => (
          <li key={session.id}>
            <button
              type="button"
              title="Show this session"
              onClick={() => go({ screen: "Sessions", project: null, session: session.id })}
            >
              <strong className="truncate">
                <Verbatim text={session.title} />
              </strong>
              {endedRed(session) && <GateMark gate={session.gate} />}
              {pastLimit(session) && <HealthMark session={session} />}
              <span className="truncate spacer faint">
                <Verbatim text={causes(session).join(" · ")} />
              </span>
              <ArrowRight aria-hidden />
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}

function causes(session: Session): string[] {
  const failed = session.gate?.checks.filter(({ state }) => state === "FAIL") ?? [];
  return [
    ...failed.map(({ name, why }) => `${name}: ${why}`),
    ...(pastLimit(session) ? session.vitals.reasons : []),
  ];
}
