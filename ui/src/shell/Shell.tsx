import { type ReactElement, useEffect } from "react";
import type { Overview } from "../bindings";
import { focusOnScreen } from "../design/focus";
import { useKeys } from "../design/useKeys";
import { FaultsBanner } from "../entities/FaultsBanner";
import { useCommandsShown } from "../navigation/commandsDialog";
import { useHostDialog } from "../navigation/hostDialog";
import { NavigationContext } from "../navigation/place";
import { MOVES } from "../navigation/shortcuts";
import { usePlace } from "../navigation/usePlace";
import { useSummons } from "../navigation/useSummons";
import { AwayBanner } from "./AwayBanner";
import { DisconnectedBanner } from "./DisconnectedBanner";
import { HooksOffBanner } from "./HooksOffBanner";
import { HostBanners } from "./HostBanners";
import { ImportBanner } from "./ImportBanner";
import { later, useRestSoon } from "./later";
import { ScreenBoundary } from "./ScreenBoundary";
import { Sidebar } from "./Sidebar";
import { SCREENS } from "./screens";
import { WatchOnlyBanner } from "./WatchOnlyBanner";
import "./Shell.css";

const CommandsDialog = later((rest) => rest.CommandsDialog);
const ConnectDialog = later((rest) => rest.ConnectDialog);
const FollowIntent = later((rest) => rest.FollowIntent);
const HitDialog = later((rest) => rest.HitDialog);
const HostSetUp = later((rest) => rest.HostSetUp);
const Palette = later((rest) => rest.Palette);
const ShortcutSheet = later((rest) => rest.ShortcutSheet);

export function Shell({ overview }: { overview: Overview }): ReactElement {
  const navigation = usePlace(overview.projects);
  const { place, go, projects } = navigation;
  useKeys(MOVES, (move) => go({ dialog: null, ...move.place }));
  useSummons(go);
  useRestSoon();
  // So that Tab goes on in the new screen, and not through the rest of the sidebar.
  useEffect(() => {
    if (place.screen && document.activeElement?.matches("body, .sidebar *")) focusOnScreen();
  }, [place.screen]);

  const hostDialog = useHostDialog();
  const commandsShown = useCommandsShown();
  const commandsOf = overview.projects.find(({ id }) => id === commandsShown);
  const { View } = SCREENS[place.screen];
  return (
    <NavigationContext value={navigation}>
      <div className="shell">
        <Sidebar overview={overview} />
        <main className="shell-main">
          <ScreenBoundary key={`${place.screen} ${place.project}`}>
            <View />
          </ScreenBoundary>
          {/* Below the screen, so that a banner's arrival never shifts a button under the pointer. */}
          <div className="banners">
            {place.intent && <FollowIntent intent={place.intent} />}
            <HostBanners />
            <HooksOffBanner />
            <DisconnectedBanner projects={projects} />
            <WatchOnlyBanner projects={projects} />
            <AwayBanner away={overview.owner_away} />
            <ImportBanner projects={overview.projects} />
            <FaultsBanner />
          </div>
        </main>
      </div>
      {place.dialog === "palette" && <Palette overview={overview} />}
      {place.dialog === "shortcuts" && <ShortcutSheet />}
      {place.dialog === "connect" && <ConnectDialog />}
      {hostDialog?.to === "set up" && <HostSetUp name={hostDialog.name} />}
      {commandsOf && <CommandsDialog key={commandsOf.id} project={commandsOf} />}
      {place.dialog && typeof place.dialog === "object" && (
        <HitDialog hit={place.dialog} onClose={() => go({ dialog: null })} />
      )}
    </NavigationContext>
  );
}
