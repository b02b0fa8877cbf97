import type { ReactElement } from "react";
import type { Session } from "../../../bindings";
import { Ago } from "../../../design/Ago";
import { Fact } from "../../../design/Facts";
import { Mark } from "../../../design/Mark";
import { Verbatim } from "../../../design/Verbatim";
import { Path } from "../../../entities/Path";
import { useLeases } from "../../../estate/checkouts";
import { useNavigation } from "../../../navigation/place";
import { FENCES } from "../fences";

/** The facts of what a session may write, and of how far that can be enforced. */
export function Writing({ session }: { session: Session }): ReactElement {
  const { go, projects } = useNavigation();
  const { data, error } = useLeases();
  const { fence } = session;
  const held = data?.flatMap(({ checkout, holds }) =>
    holds.filter((hold) => hold.session === session.id).map((hold) => ({ checkout, ...hold })),
  );
  const watched =
    session.watch_only || projects.some(({ id, watch_only }) => watch_only && id === session.project);
  return (
    <>
      {fence && (
        <Fact label="Rotation">
          <Mark look={FENCES[fence.kind]} title={fence.kind} />
          <p>{FENCES[fence.kind].meaning}</p>
          <button
            type="button"
            className="inspector-link"
            onClick={() => go({ screen: "Handoffs", item: fence.handoff })}
          >
            Open the handoff
          </button>
        </Fact>
      )}
      {session.status !== "CLOSED" && (
        <>
          <Fact label="Lease">
            {!held && (
              <span className="faint" title={error?.message}>
                Unknown
              </span>
            )}
            {held?.length === 0 && <span className="faint">None held</span>}
            {held?.map(({ checkout, claim, epoch, since }) => (
              <div key={checkout}>
                {claim.whole ? "All of" : <Verbatim text={`${claim.files.join(", ")} in`} />}{" "}
                <Path path={checkout} />
                <p className="faint">
                  Epoch {epoch}, taken <Ago at={since} />
                </p>
              </div>
            ))}
          </Fact>
          <Fact label="Fenced">
            {watched
              ? "Nothing: it is only watched"
              : "Edit tools, and shell writes that Watchbill can parse"}
          </Fact>
          {!watched && <Fact label="Not fenced">Writes by any other program, such as a script</Fact>}
        </>
      )}
    </>
  );
}
