import { ChevronDown } from "lucide-react";
import type { ReactElement } from "react";
import { useHosts } from "../../estate/hosts";
import "./host.css";

interface HostChooserProps {
  /** Null is this machine. */
  host: string | null;
  onChoose: (host: string | null) => void;
}

/** Draws nothing where there is only this machine. */
export function HostChooser({ host, onChoose }: HostChooserProps): ReactElement | null {
  const hosts = useHosts();
  if (hosts.length === 0) return null;
  return (
    <label className="host-chooser">
      Host
      <select
        className="field"
        aria-label="Host"
        value={host ?? ""}
        onChange={({ target }) => onChoose(target.value || null)}
      >
        <option value="">This machine</option>
        {hosts.map(({ host: { name }, unreachable_since }) => (
          <option key={name} value={name}>
            {unreachable_since ? `${name} · not reachable` : name}
          </option>
        ))}
      </select>
      <ChevronDown aria-hidden />
    </label>
  );
}
