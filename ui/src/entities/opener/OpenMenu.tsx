import { ExternalLink, PanelsTopLeft } from "lucide-react";
import type { ReactElement } from "react";
import type { CheckoutOf, Session } from "../../bindings";
import { Button } from "../../design/Button";
import { Menu, MenuItem } from "../../design/Menu";
import { jumpToPane, openCheckout } from "../../estate/desktop";
import { useCommand } from "../../estate/useCommand";
import { JUMP, OPENERS, whyNoOpener, whyNoPane } from "./openers";
import { Unopened } from "./Unopened";

interface OpenMenuProps {
  checkout: CheckoutOf;
  /** Whose checkout it is, where several have a menu. */
  name?: string;
  /** Adds its pane to the menu. */
  session?: Session;
}

export function OpenMenu({ checkout, name = "the checkout", session }: OpenMenuProps): ReactElement {
  const { mutate: run, error, reset } = useCommand((command: () => Promise<unknown>) => command());
  const elsewhere = whyNoOpener(checkout);
  const trigger = (
    <Button
      variant={session ? "plain" : "quiet"}
      icon={ExternalLink}
      aria-label={`Open ${name}`}
      disabledBecause={elsewhere}
    >
      Open
    </Button>
  );
  if (elsewhere) return trigger;
  return (
    <>
      <Menu trigger={trigger}>
        {OPENERS.map(({ opener, label, icon }) => (
          <MenuItem key={opener} icon={icon} onSelect={() => run(() => openCheckout(checkout, opener))}>
            {label}
          </MenuItem>
        ))}
        {session && (
          <MenuItem
            icon={PanelsTopLeft}
            disabledBecause={whyNoPane(session) || null}
            onSelect={() => run(() => jumpToPane(session.id))}
          >
            {JUMP}
          </MenuItem>
        )}
      </Menu>
      {error && <Unopened error={error} onClose={reset} />}
    </>
  );
}
