import { Loop } from '../../core/runtime/loop';
import type { Core } from '../../core/services/core';
import { Dispatcher } from '../../core/services/dispatch';
import { takeChannel } from '../../core/store/channel-states';
import { Recorder } from './recorder';
import { ChannelRunner } from './runner';

const LONGEST_GAP_MS = 40;
const CLOSE_PATIENCE_MS = 8000;

/** The channels that one gateway holds. They outlive the activities that asked for them, and need no Temporal. */
export class HeldChannels {
  readonly #runners = new Map<string, ChannelRunner>();
  readonly #taking = new Map<string, Promise<ChannelRunner | undefined>>();
  readonly #recorder: Recorder;
  readonly #dispatching: Loop;
  /** Between the dispatcher's rounds. It grows with what was lately assigned, so a lone message never waits. */
  #gapMs = 0;
  #closing = false;

  constructor(private readonly core: Core) {
    this.#recorder = new Recorder(core);
    const dispatcher = new Dispatcher(core);
    this.#dispatching = new Loop('dispatching', { everyMs: 100, gapMs: () => this.#gapMs }, async () => {
      if (this.#runners.size === 0) return false;
      const { waiting, more, assigned } = await dispatcher.round();
      this.#gapMs = Math.min(LONGEST_GAP_MS, Math.max(2.5 * Math.sqrt(assigned), this.#gapMs / 2));
      for (const [name, runner] of this.#runners) runner.setBacklog(waiting.get(name) ?? 0);
      return more;
    });

    const each = (act: (runner: ChannelRunner) => void) => (): void => this.#runners.forEach(act);
    core.notifications.on('pool', this.#dispatching.wake);
    core.notifications.on(
      'assigned',
      each((runner) => runner.wake()),
    );
    core.notifications.on(
      'probe',
      each((runner) => runner.probe()),
    );
    core.cache.onChange(each((runner) => runner.reconsider()));
    core.cache.onChange(this.#dispatching.wake);
  }

  /** Adopts the channel if it is already running here, and takes it otherwise. Undefined if it does not exist. */
  async hold(name: string): Promise<ChannelRunner | undefined> {
    if (this.#closing) throw new Error('This gateway is shutting down');
    const held = this.#runners.get(name) ?? this.#taking.get(name);
    if (held) return held;
    const taking = this.#take(name).finally(() => this.#taking.delete(name));
    this.#taking.set(name, taking);
    return taking;
  }

  /** Hands back what is unwritten, records the last responses and unbinds. */
  async close(): Promise<void> {
    this.#closing = true;
    await Promise.allSettled([...this.#taking.values(), this.#dispatching.stop()]);
    // With the database away, the runners would wait for the recorder for ever.
    const impatience = setTimeout(() => void this.#recorder.close(), CLOSE_PATIENCE_MS);
    await Promise.all([...this.#runners.values()].map((runner) => runner.stop()));
    clearTimeout(impatience);
    await this.#recorder.close();
  }

  async #take(name: string): Promise<ChannelRunner | undefined> {
    const { core } = this;
    const epoch = await takeChannel(core.db, name, core.name);
    if (epoch === undefined) return undefined;
    await core.cache.refresh();
    const runner = new ChannelRunner(core, this.#recorder, name, epoch, this.#dispatching.wake);
    this.#runners.set(name, runner);
    void runner.ended.finally(() => this.#runners.delete(name));
    return runner;
  }
}
