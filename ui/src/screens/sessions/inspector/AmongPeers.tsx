import type { ReactElement } from "react";
import { Failure } from "../../../design/Failure";
import { Conversation } from "../../../entities/message/Conversation";
import { Claims } from "../../../entities/peer/Claims";
import { Overlaps } from "../../../entities/peer/Overlaps";
import { usePeer } from "../../../estate/peers";

export function AmongPeers({ session }: { session: string }): ReactElement {
  const { data, error } = usePeer(session);
  return (
    <>
      <Overlaps session={session} />
      <Failure error={error} />
      {data && <Claims snapshot={data.snapshot} />}
      <Conversation session={session} />
    </>
  );
}
