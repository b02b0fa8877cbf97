import { BellOff, PanelTop, VolumeX } from "lucide-react";
import type { ReactElement } from "react";
import type { DesktopSettings } from "../../bindings";
import { Failure } from "../../design/Failure";
import { Notice } from "../../design/Notice";
import { Section } from "../../design/Section";
import { Switch } from "../../design/Switch";
import { Unread } from "../../design/Unread";
import { setDesktopOptions, setStartAtLogin, useDesktopSettings } from "../../estate/desktop";
import { useOverview } from "../../estate/projects";
import { useCommand } from "../../estate/useCommand";
import { OpenerSection } from "./OpenerSection";

export function Desktop(): ReactElement {
  const isDemo = useOverview().data?.demo;
  const { data, error } = useDesktopSettings();
  if (!data) return <Unread error={error} />;
  return (
    <>
      {isDemo ? (
        <Section title="Tray and login" about="Closing the demo quits it. Leave the demo to set these." />
      ) : (
        <Running {...data} />
      )}
      <Notifications {...data} />
      <OpenerSection />
    </>
  );
}

function Running({ options, starts_at_login, has_tray }: DesktopSettings): ReactElement {
  const set = useCommand(setDesktopOptions);
  const startAtLogin = useCommand(setStartAtLogin);
  return (
    <Section title="Tray and login" about="A request waits for your answer only while Watchbill is running.">
      <div className="panel">
        <Switch
          label="Close to the tray"
          description="Closing the window leaves Watchbill running, with the Inbox’s count on its icon."
          checked={options.close_to_tray}
          onChange={(close_to_tray) => set.mutate({ ...options, close_to_tray })}
        />
        <Switch
          label="Start at login"
          description="It starts in the tray, with no window."
          checked={starts_at_login}
          onChange={startAtLogin.mutate}
        />
      </div>
      {!has_tray && (
        <Notice tone="neutral" icon={PanelTop}>
          <strong>No tray was found,</strong> so closing the window quits, and a start at login opens it. A
          tray needs the AppIndicator library, and on GNOME the AppIndicator extension.
        </Notice>
      )}
      <Failure error={set.error ?? startAtLogin.error} />
    </Section>
  );
}

function Notifications({ options, has_notifications, has_sound }: DesktopSettings): ReactElement {
  const set = useCommand(setDesktopOptions);
  return (
    <Section title="Notifications" about="Each request sends one. Click it to see the request’s card.">
      <div className="panel">
        <Switch
          label="Play a sound"
          description="Your desktop’s sound for a new message, with each notification."
          checked={options.sound}
          onChange={(sound) => set.mutate({ ...options, sound })}
        />
      </div>
      {!has_notifications && (
        <Notice tone="attention" icon={BellOff}>
          <strong>No notification service answers,</strong> so none is shown. Start one, such as dunst or
          mako.
        </Notice>
      )}
      {has_notifications && options.sound && !has_sound && (
        <Notice tone="attention" icon={VolumeX}>
          <strong>Your notification service plays no sounds.</strong> Install <code>canberra-gtk-play</code>,
          and Watchbill will play them.
        </Notice>
      )}
      <Failure error={set.error} />
    </Section>
  );
}
