type Edit<Result> = () => Promise<Result>;

/** Sends edits one at a time, so that an older one can never land on top of a newer. */
export class EditQueue<Result> {
  private readonly waiting = new Map<string, Edit<Result>>();
  private sending: Promise<Result | undefined> | undefined;

  /** Replaces any edit of the same thing that has not been sent. */
  add(thing: string, edit: Edit<Result>): void {
    this.waiting.set(thing, edit);
  }

  /** Sends all that waits, and gives the last result, if there was one. An edit that fails goes on waiting. */
  flush(): Promise<Result | undefined> {
    if (!this.sending && this.waiting.size > 0) this.sending = this.send();
    return this.sending ?? Promise.resolve(undefined);
  }

  private async send(): Promise<Result | undefined> {
    let result: Result | undefined;
    try {
      const failed = new Map<Edit<Result>, unknown>();
      const untried = () => [...this.waiting].find(([, edit]) => !failed.has(edit));
      for (let next = untried(); next; next = untried()) {
        const [thing, edit] = next;
        try {
          result = await edit();
          if (this.waiting.get(thing) === edit) this.waiting.delete(thing);
          // It may have made room for one that was refused.
          failed.clear();
        } catch (cause) {
          failed.set(edit, cause);
        }
      }
      for (const edit of this.waiting.values()) throw failed.get(edit);
      return result;
    } finally {
      this.sending = undefined;
    }
  }
}
