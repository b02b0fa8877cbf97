import { plural } from "./plural";

export function size(bytes: number): string {
  if (bytes < 1e3) return plural(bytes, "byte");
  if (bytes >= 1e9) return `${(bytes / 1e9).toFixed(1)} GB`;
  return bytes < 1e6 ? `${Math.round(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}
