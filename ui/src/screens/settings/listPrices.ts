import { models } from "../../../../src-tauri/core/src/model/spend/prices.json";
import { shortCount } from "../../design/text/tokens";

interface Period {
  from?: string;
  speeds: { standard: number[][] };
}

/** The standard rates on a day, with a row for each size of prompt that has its own. */
export function listPrices(day: Date): Array<[model: string, input: string, output: string]> {
  return models.flatMap(({ name, periods }: { name: string; periods: Period[] }) => {
    const period = periods.findLast(({ from }) => !from || new Date(from) <= day);
    return (period?.speeds.standard ?? []).map(([over, input, output, read]): [string, string, string] => [
      over ? `${name}, over ${shortCount(over)}` : name,
      `$${input} ($${read} cached)`,
      `$${output}`,
    ]);
  });
}
