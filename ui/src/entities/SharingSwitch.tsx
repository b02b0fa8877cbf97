import type { ReactElement } from "react";
import { Switch } from "../design/Switch";

export function SharingSwitch(props: { checked: boolean; onChange: (on: boolean) => void }): ReactElement {
  return (
    <Switch
      label="Share file by file"
      description="Let sessions write in one checkout at once, each in its own files."
      {...props}
    />
  );
}
