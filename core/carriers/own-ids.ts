import type { OnResult } from './window';

/** Past this many, the oldest are left to be matched by their recipient. */
const MAX_UNANSWERED = 100_000;

/** Where the sender makes the ids, a report proves that its submit was accepted, and stands in for a lost response. */
export class OwnIds {
  private readonly unanswered = new Map<string, OnResult>();

  /** Returns what to call in place of `onResult`. */
  watch(id: string, onResult: OnResult): OnResult {
    let settled = false;
    const watcher: OnResult = (result) => {
      if (settled) return;
      settled = result.kind !== 'unknown';
      if (settled) this.unanswered.delete(id);
      onResult(result);
    };
    this.unanswered.set(id, watcher);
    if (this.unanswered.size > MAX_UNANSWERED) this.forgetOldest();
    return watcher;
  }

  reported(id: string): void {
    this.unanswered.get(id)?.({ kind: 'accepted', id });
  }

  private forgetOldest(): void {
    for (const id of this.unanswered.keys()) {
      if (this.unanswered.size <= MAX_UNANSWERED / 2) return;
      this.unanswered.delete(id);
    }
  }
}
