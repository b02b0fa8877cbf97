import type { ReactElement, ReactNode } from "react";
import "./Page.css";

interface PageProps {
  title: string;
  /** The rest of the title bar: a summary, then the screen's controls. */
  bar?: ReactNode;
  children: ReactNode;
}

/** The frame that every screen shares. */
export function Page({ title, bar, children }: PageProps): ReactElement {
  return (
    <div className="page">
      <header className="page-bar">
        <h1>{title}</h1>
        {bar}
      </header>
      <div className="page-body">{children}</div>
    </div>
  );
}
