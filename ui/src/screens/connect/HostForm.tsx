import { Container, Server } from "lucide-react";
import type { ReactElement } from "react";
import type { Host, Reach } from "../../bindings";
import { Button } from "../../design/Button";
import { Dialog } from "../../design/Dialog";
import { Failure } from "../../design/Failure";
import { type Segment, Segmented } from "../../design/Segmented";
import { useDraftChoice } from "../../design/text/useDraft";
import { Verbatim } from "../../design/Verbatim";
import { useHandoffs } from "../../estate/handoffs";
import { addHost, replaceHost, useHosts, useSshNames } from "../../estate/hosts";
import { useCommand } from "../../estate/useCommand";
import { showHostDialog } from "../../navigation/hostDialog";
import "./hosts.css";

const WAYS: Segment<Reach["by"]>[] = [
  { value: "ssh", label: "Over ssh", icon: Server },
  { value: "command", label: "Through a command", icon: Container },
];
const TEXT = { className: "field mono", autoComplete: "off", spellCheck: false };

/** Adds a host, or changes the one given. */
export function HostForm({ host }: { host?: Host }): ReactElement {
  const blank = { by: "ssh", destination: "", line: "", name: chosenName(host), ...host?.reach } as const;
  const [typed, setTyped, forget] = useDraftChoice<
    Record<"destination" | "line" | "name", string> & Pick<Reach, "by">
  >(`host:${host?.name ?? ""}`, blank);
  const { by, destination, line } = typed;
  const isNamedInHandoff = useHandoffs().data?.some(({ crossing }) => host && crossing?.host === host.name);
  const name = host && isNamedInHandoff ? host.name : typed.name;
  const save = useCommand(async () => {
    const reach: Reach = by === "ssh" ? { by, destination } : { by, line };
    const saved = await (host ? replaceHost(host, { name, reach }) : addHost({ name, reach }));
    forget();
    showHostDialog({ to: "set up", name: saved.name });
  });
  function change(part: Partial<typeof typed>): void {
    save.reset();
    setTyped({ ...typed, ...part });
  }
  const obstacle =
    (save.isPending && "One moment") ||
    (by === "ssh"
      ? !destination.trim() && "Choose or type a host first"
      : !line.trim() && "Type the command first");
  const close = (): void => showHostDialog(null);
  const footer = (
    <>
      <p className="spacer faint">Nothing is installed there until you agree.</p>
      <Button variant="quiet" onClick={close}>
        Cancel
      </Button>
      <Button type="submit" variant="primary" disabledBecause={obstacle}>
        Log in
      </Button>
    </>
  );
  return (
    <Dialog
      title={host ? `Edit ${host.name}` : "Add a host"}
      about="Its sessions join the graph and the Inbox. Your ssh config, keys and jump hosts all apply."
      footer={footer}
      onSubmit={() => obstacle || save.mutate()}
      onClose={close}
    >
      <div>
        <Segmented label="How it is reached" segments={WAYS} value={by} onChange={(by) => change({ by })} />
      </div>
      {by === "ssh" ? (
        <>
          <label className="host-field">
            Destination
            <input
              {...TEXT}
              placeholder="A name in your ssh config, or user@address"
              value={destination}
              onChange={({ target }) => change({ destination: target.value })}
            />
          </label>
          <SshNames chosen={destination} onChoose={(destination) => change({ destination })} />
        </>
      ) : (
        <label className="host-field">
          Command that runs the words after it in the container
          <input
            {...TEXT}
            placeholder="docker exec -i shop"
            value={line}
            onChange={({ target }) => change({ line: target.value })}
          />
        </label>
      )}
      <label className="host-field">
        {isNamedInHandoff
          ? "Name in the window (it stays, since a handoff refers to it)"
          : "Name in the window (optional)"}
        <input
          {...TEXT}
          placeholder={by === "ssh" ? "Its destination" : "The command’s last word"}
          value={name}
          readOnly={isNamedInHandoff}
          onChange={({ target }) => change({ name: target.value })}
        />
      </label>
      <Failure error={save.error} />
    </Dialog>
  );
}

/** A name that was only made from the destination is made again, so that a typo leaves no trace. */
function chosenName(host: Host | undefined): string {
  if (!host) return "";
  const words = host.reach.by === "ssh" ? [host.reach.destination] : host.reach.line.split(/\s+/);
  return words.some((word) => word.replace(/[^\w.-]/g, "-") === host.name) ? "" : host.name;
}

function SshNames({
  chosen,
  onChoose,
}: {
  chosen: string;
  onChoose: (name: string) => void;
}): ReactElement | null {
  const { data, error } = useSshNames();
  const added = useHosts().map(({ host: { reach } }) => reach.by === "ssh" && reach.destination);
  const names = data?.filter((name) => !added.includes(name));
  if (!names?.length) return <Failure error={error} />;
  return (
    <section className="ssh-names" aria-label="In your ssh config">
      <p className="section-title">In your ssh config</p>
      <div>
        {names.map((name) => (
          <Button key={name} aria-pressed={name === chosen} onClick={() => onChoose(name)}>
            <Verbatim text={name} />
          </Button>
        ))}
      </div>
    </section>
  );
}
