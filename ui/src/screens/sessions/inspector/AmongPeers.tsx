import type { ReactElement } from "react";
import { Failure } from "../../../design/Failure";
import { usePeer } from "../../../estate/peers";
import { Claims } from "../../peers/Claims";
import { Conversation } from "../../peers/messages/Conversation";
import { Overlaps } from "../../peers/Overlaps";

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
