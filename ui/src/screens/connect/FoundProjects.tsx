import { ChevronRight } from "lucide-react";
import type { ReactElement } from "react";
import type { FoundProject } from "../../bindings";
import { Ago } from "../../design/Ago";
import { plural } from "../../design/text/plural";
import { Verbatim } from "../../design/Verbatim";
import { Path } from "../../entities/Path";
import { harnessName } from "../../estate/harnesses";

interface FoundProjectsProps {
  /** Undefined while they are being looked for. */
  found: FoundProject[] | undefined;
  onChoose: (root: string) => void;
}

export function FoundProjects({ found, onChoose }: FoundProjectsProps): ReactElement {
  if (!found?.length) {
    return (
      <p className="found-note faint" role="status">
        {found
          ? "Your agents’ past sessions gave no project to suggest, so choose a folder."
          : "Looking for the projects that your agents have worked in…"}
      </p>
    );
  }
  return (
    <section className="found" aria-label="Projects found">
      <h2>
        Or one that your agents have worked in <span className="faint">{found.length} found</span>
      </h2>
      <ul>
        {found.map(({ name, root, sessions, harnesses, last_at }) => (
          <li key={root}>
            <button type="button" onClick={() => onChoose(root)}>
              <strong className="truncate">
                <Verbatim text={name} />
              </strong>
              <span>
                {plural(sessions, "session")} · <Ago at={last_at} />
              </span>
              <span className="truncate faint">
                <Path path={root} />
              </span>
              <span className="faint">{harnesses.map((harness) => harnessName(harness)).join(", ")}</span>
              <ChevronRight aria-hidden />
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}
