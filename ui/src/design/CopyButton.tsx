import { useMutation } from "@tanstack/react-query";
import { Check, Copy } from "lucide-react";
import type { ReactElement } from "react";
import { Button } from "./Button";

export function CopyButton({ label, text }: { label: string; text: string }): ReactElement {
  const copy = useMutation({ mutationFn: async () => navigator.clipboard.writeText(text) });
  if (copy.isError) return <span role="alert">It could not be copied. Select it, and press Ctrl+C.</span>;
  return (
    <Button icon={copy.isSuccess ? Check : Copy} onClick={() => copy.mutate()}>
      {copy.isSuccess ? "Copied" : label}
    </Button>
  );
}
