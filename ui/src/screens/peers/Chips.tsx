import { Folder, Plus, X } from "lucide-react";
import { type ReactElement, useEffect, useRef, useState } from "react";
import type { PeerFilter, Project } from "../../bindings";
import { Menu, MenuItem } from "../../design/Menu";
import { withHost } from "../../estate/hosts";
import { useOverview } from "../../estate/projects";

const TYPED = [
  { field: "area", name: "Area", example: "src/auth" },
  { field: "topic", name: "Topic", example: "The whole topic" },
  { field: "tag", name: "Tag", example: "One tag" },
  { field: "ref", name: "Ref", example: "An issue’s or PR’s URL" },
] as const;

export function Chips({
  filter,
  onChange,
  project,
  onProject,
}: {
  filter: PeerFilter;
  project: Project | undefined;
  onProject: (id: string | null) => void;
  onChange: (change: PeerFilter) => void;
}): ReactElement {
  const projects = useOverview().data?.projects ?? [];
  const chosen = project && withHost(project.name, project.id);
  return (
    <div className="chips">
      {TYPED.map(({ field, ...words }) => (
        <TypedChip
          key={field}
          {...words}
          value={filter[field]}
          onChange={(value) => onChange({ [field]: value })}
        />
      ))}
      <span className="chip" data-set={project ? true : undefined}>
        <Menu
          trigger={
            <button type="button" aria-label={project ? `Project: ${chosen}` : "Filter by project"}>
              <Caption name="Project" value={chosen} />
            </button>
          }
        >
          {projects.map(({ id, name }) => (
            <MenuItem key={id} icon={Folder} chosen={id === project?.id} onSelect={() => onProject(id)}>
              {withHost(name, id)}
            </MenuItem>
          ))}
        </Menu>
        {project && <Remove name="Project" onRemove={() => onProject(null)} />}
      </span>
    </div>
  );
}

interface TypedChipProps {
  name: string;
  example: string;
  value: string | null | undefined;
  onChange: (value: string | null) => void;
}

/** A filter matches a whole value, so it takes effect once the value is whole: on Enter, or on leaving the field. */
function TypedChip({ name, example, value, onChange }: TypedChipProps): ReactElement {
  const [isEditing, setEditing] = useState(false);
  const field = useRef<HTMLInputElement>(null);
  const button = useRef<HTMLButtonElement>(null);
  const leftByKey = useRef(false);
  useEffect(() => {
    if (isEditing) field.current?.select();
    if (isEditing || leftByKey.current) (field.current ?? button.current)?.focus();
    leftByKey.current = false;
  }, [isEditing]);
  function finish(typed: string): void {
    onChange(typed.trim() || null);
    setEditing(false);
  }
  return (
    <span className="chip" data-set={isEditing || Boolean(value) || undefined}>
      {isEditing ? (
        <label>
          {name}
          <input
            ref={field}
            placeholder={example}
            autoComplete="off"
            defaultValue={value ?? ""}
            onBlur={({ target }) => leftByKey.current || finish(target.value)}
            onKeyDown={(event) => {
              if (event.key !== "Enter" && event.key !== "Escape") return;
              event.preventDefault();
              event.stopPropagation();
              leftByKey.current = true;
              finish(event.key === "Enter" ? event.currentTarget.value : (value ?? ""));
            }}
          />
        </label>
      ) : (
        <>
          <button
            ref={button}
            type="button"
            aria-label={value ? `${name}: ${value}` : `Filter by ${name.toLowerCase()}`}
            onClick={() => setEditing(true)}
          >
            <Caption name={name} value={value} />
          </button>
          {value && <Remove name={name} onRemove={() => onChange(null)} />}
        </>
      )}
    </span>
  );
}

function Caption({ name, value }: { name: string; value: string | null | undefined }): ReactElement {
  return (
    <>
      {!value && <Plus aria-hidden />}
      {name}
      {value && <strong className="truncate">{value}</strong>}
    </>
  );
}

function Remove({ name, onRemove }: { name: string; onRemove: () => void }): ReactElement {
  return (
    <button type="button" aria-label={`Remove the ${name.toLowerCase()} filter`} onClick={onRemove}>
      <X aria-hidden />
    </button>
  );
}
