/** What a rewind is opened on. */
export interface RewindTarget {
  point: number;
  title: string;
  /** The call that the title speaks of. */
  call?: string | null;
  /** A file or a folder, from the checkout's top. Without one, it is everything. */
  path?: string;
}
