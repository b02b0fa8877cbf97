import { Keyboard, Search } from "lucide-react";
import type { ReactElement } from "react";
import type { Overview } from "../bindings";
import { Chord } from "../design/Chord";
import { KEYS } from "../design/keys";
import { useNavigation } from "../navigation/place";
import { SCREEN_ICONS, SCREEN_NAMES } from "../navigation/screens";
import { TO_SCREENS } from "../navigation/shortcuts";
import { DemoLabel } from "./DemoLabel";
import { ProjectSwitcher } from "./ProjectSwitcher";
import { SCREENS } from "./screens";
import "./Sidebar.css";

export function Sidebar({ overview }: { overview: Overview }): ReactElement {
  const { place, go } = useNavigation();
  return (
    <aside className="sidebar" aria-label="Sidebar">
      <ProjectSwitcher overview={overview} />
      <nav aria-label="Screens">
        {SCREEN_NAMES.map((screen, index) => {
          const Icon = SCREEN_ICONS[screen];
          const { Count } = SCREENS[screen];
          return (
            <div key={screen}>
              <button
                type="button"
                className="sidebar-item"
                aria-label={screen}
                aria-describedby={`count-${screen}`}
                aria-current={screen === place.screen ? "page" : undefined}
                title={TO_SCREENS[index]?.chords[0]}
                onClick={() => go({ screen })}
              >
                <Icon aria-hidden />
                <span className="spacer">{screen}</span>
              </button>
              <span id={`count-${screen}`} className="sidebar-count">
                {Count && <Count />}
              </span>
            </div>
          );
        })}
      </nav>
      <span className="spacer" />
      {overview.demo && <DemoLabel />}
      <div>
        <button type="button" className="sidebar-item" onClick={() => go({ dialog: "palette" })}>
          <Search aria-hidden />
          <span className="spacer">Jump to…</span>
          <Chord chord={KEYS.anywhere.palette.chords[0]} />
        </button>
        <button type="button" className="sidebar-item" onClick={() => go({ dialog: "shortcuts" })}>
          <Keyboard aria-hidden />
          <span className="spacer">Shortcuts</span>
          <Chord chord={KEYS.anywhere.sheet.chords[0]} />
        </button>
      </div>
    </aside>
  );
}
