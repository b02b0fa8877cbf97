import type { ReactElement, ReactNode } from "react";
import "./Section.css";

/** A page's scrolling column of sections. */
export function Column({ children }: { children: ReactNode }): ReactElement {
  return <div className="column">{children}</div>;
}

interface SectionProps {
  title: string;
  /** One line under the title. */
  about?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Section({ title, about, actions, children }: SectionProps): ReactElement {
  return (
    <section className="section" aria-label={title} data-show={`section ${title}`}>
      <header>
        <div className="spacer">
          <h2>{title}</h2>
          {about && <p>{about}</p>}
        </div>
        {actions}
      </header>
      {children}
    </section>
  );
}
