import { useMutation } from "@tanstack/react-query";
import type { ReactElement, ReactNode } from "react";
import { Button } from "./Button";
import { Dialog, type DialogProps } from "./Dialog";
import { Failure } from "./Failure";
import { Working } from "./Working";

interface ConfirmProps<Data> extends Omit<DialogProps, "footer" | "onSubmit"> {
  /** Names the act, on its button. */
  confirm: string;
  decline?: string;
  danger?: boolean;
  disabledBecause?: string | false;
  /** Shown while a long command runs. */
  doing?: string;
  command: () => Promise<Data>;
  onDone?: (data: Data) => void;
  /** Goes beside the buttons. */
  option?: ReactNode;
}

/** Asks before a command is run, and closes only once it has been. Enter in a field never confirms. */
export function Confirm<Data>({
  confirm,
  decline = "Cancel",
  danger,
  disabledBecause,
  doing,
  command,
  onDone,
  option,
  children,
  ...dialog
}: ConfirmProps<Data>): ReactElement {
  // What follows is part of the command, since the event that it causes can unmount this dialog first.
  const run = useMutation({
    mutationFn: async () => {
      const data = await command();
      dialog.onClose();
      onDone?.(data);
    },
  });
  const footer = (
    <>
      {option}
      <Button variant="quiet" onClick={dialog.onClose}>
        {run.isPending && doing ? "Hide" : decline}
      </Button>
      <Button
        variant={danger ? "danger" : "primary"}
        disabledBecause={(run.isPending && "It is under way") || disabledBecause}
        onClick={() => run.mutate()}
      >
        {confirm}
      </Button>
    </>
  );
  return (
    <Dialog {...dialog} footer={footer}>
      {children}
      {run.isPending && doing && <Working>{doing}</Working>}
      <Failure error={run.error} />
    </Dialog>
  );
}
