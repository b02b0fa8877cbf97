export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

const CLOCK = new Intl.DateTimeFormat("en-GB", { hour: "2-digit", minute: "2-digit" });
const DATE = new Intl.DateTimeFormat("en-GB", { dateStyle: "full" });
const SHORT_DATE = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short" });
const FULL = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "medium" });

export function ago(at: string, now: number): string {
  return now - Date.parse(at) < MINUTE ? "just now" : `${since(at, now)} ago`;
}

/** The time that has passed, in its largest whole unit. */
export function since(at: string, now: number): string {
  const elapsed = now - Date.parse(at);
  if (elapsed < MINUTE) return "under a minute";
  if (elapsed < HOUR) return `${Math.floor(elapsed / MINUTE)} min`;
  if (elapsed < DAY) return `${Math.floor(elapsed / HOUR)} h`;
  return `${Math.floor(elapsed / DAY)} d`;
}

/** Minutes and seconds until a deadline, as `4:07`. Never negative. */
export function countdown(deadline: string, now: number): string {
  const seconds = Math.max(0, Math.floor((Date.parse(deadline) - now) / SECOND));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

export function clockTime(at: string): string {
  return CLOCK.format(new Date(at));
}

/** The time of day, with the date in front unless it is today's. */
export function dayAndTime(at: string, now: number): string {
  const day = new Date(at);
  return `${day.toDateString() === new Date(now).toDateString() ? "" : `${SHORT_DATE.format(day)} `}${clockTime(at)}`;
}

export function fullTime(at: string): string {
  return FULL.format(new Date(at));
}

/** The local calendar day of a moment: "Today", "Yesterday" or its date. */
export function dayName(at: string, now: number): string {
  const day = new Date(at);
  const today = new Date(now);
  const yesterday = new Date(today.getFullYear(), today.getMonth(), today.getDate() - 1);
  if (day.toDateString() === today.toDateString()) return "Today";
  if (day.toDateString() === yesterday.toDateString()) return "Yesterday";
  return DATE.format(day);
}
