import { History } from "lucide-react";
import type { ReactElement } from "react";
import { Badge } from "../../design/Badge";

export function HistoryBadge(): ReactElement {
  return (
    <Badge icon={History} title="Imported from its transcript. Watchbill did not see it run.">
      History
    </Badge>
  );
}
