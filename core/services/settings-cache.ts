import { Rules } from '../domain/rules';
import type { Zone } from '../domain/zone';
import type { Queryable } from '../store/database';
import { loadSettings, readSettingsVersion, type StoredSettings } from '../store/settings';

/** A process's copy of the settings. */
export class SettingsCache {
  stored!: StoredSettings;
  rules!: Rules;
  readonly #listeners: (() => void)[] = [];
  #version = 0;
  #running: Promise<void> | undefined;
  #next: Promise<void> | undefined;

  constructor(
    private readonly db: Queryable,
    private readonly zone: Zone,
  ) {}

  onChange(listener: () => void): void {
    this.#listeners.push(listener);
  }

  /** Resolves once the copy has every change that was committed before this call. Callers share one look. */
  refresh = (): Promise<void> => {
    if (!this.#running) return (this.#running = this.#load().finally(() => (this.#running = undefined)));
    const again = (): Promise<void> => {
      this.#next = undefined;
      return this.refresh();
    };
    return (this.#next ??= this.#running.then(again, again));
  };

  async #load(): Promise<void> {
    if ((await readSettingsVersion(this.db)) === this.#version) return;
    this.stored = await loadSettings(this.db);
    this.#version = this.stored.version;
    this.rules = new Rules(this.#version, this.stored.settings, this.zone);
    for (const listener of this.#listeners) listener();
  }
}
