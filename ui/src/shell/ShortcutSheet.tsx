import { X } from "lucide-react";
import type { ReactElement } from "react";
import { Button } from "../design/Button";
import { Chord } from "../design/Chord";
import { KEYS, type Shortcut } from "../design/keys";
import { Modal } from "../design/Modal";
import { useNavigation } from "../navigation/place";
import { TO_SCREENS } from "../navigation/shortcuts";
import "./ShortcutSheet.css";

const HEADINGS: Record<keyof typeof KEYS, string> = {
  anywhere: "Anywhere",
  palette: "In the palette",
  screens: "On a screen",
};

export function ShortcutSheet(): ReactElement {
  const { go } = useNavigation();
  const close = (): void => go({ dialog: null });
  return (
    <Modal label="Keyboard shortcuts" onClose={close}>
      <div className="shortcuts">
        <header>
          <h2 className="spacer">Keyboard shortcuts</h2>
          <Button variant="quiet" icon={X} aria-label="Close" onClick={close} />
        </header>
        <div>
          <Group heading="Go to" shortcuts={TO_SCREENS} />
          {(Object.keys(KEYS) as (keyof typeof KEYS)[]).map((where) => (
            <Group key={where} heading={HEADINGS[where]} shortcuts={Object.values(KEYS[where])} />
          ))}
        </div>
        <p className="faint">A terminal keeps every other key for its session.</p>
      </div>
    </Modal>
  );
}

function Group({ heading, shortcuts }: { heading: string; shortcuts: Shortcut[] }): ReactElement {
  return (
    <section aria-label={heading}>
      <h3 className="section-title">{heading}</h3>
      <dl>
        {shortcuts.map(({ chords, does }) => (
          <div key={does}>
            <dt className="spacer">{does}</dt>
            {chords.map((chord) => (
              <dd key={chord}>
                <Chord chord={chord} />
              </dd>
            ))}
          </div>
        ))}
      </dl>
    </section>
  );
}
