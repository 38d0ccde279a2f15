import { randomInt } from 'node:crypto';
import type { ChannelSettings } from '../../core/domain/channel';
import { SECRET_FIELDS } from '../../core/domain/setting-edits';
import { log } from '../../core/runtime/log';
import { Loop } from '../../core/runtime/loop';
import { withPasswords } from '../../core/services/channel-login';
import type { Core } from '../../core/services/core';
import { readFence, reportChannel, type ChannelReport } from '../../core/store/channel-states';
import { lockQueuedRows } from '../../core/store/messages';
import { secretKey } from '../../core/store/settings';
import { claimFrom, type ClaimedPart } from './claim';
import { Connection } from './connection';
import type { Recorder } from './recorder';

/** An older claim is never written: the gateway was frozen, and the message may have gone another way since. */
const CLAIM_LIFE_MS = 1000;
const MAX_CLAIM = 1000;
const REPORT_EVERY_MS = 500;
const RATE_OVER_MS = 2000;
/** Longer than any one statement may take. */
const OUT_OF_TOUCH_MS = 6000;

/** The settings that only routing reads. A change to any other reopens the links. */
const ROUTING_ONLY: (keyof ChannelSettings)[] = ['carriers', 'blockedAt', 'standby', 'paused', 'draining'];

/** Sends one channel's queue, for as long as this gateway has the channel's epoch. */
export class ChannelRunner {
  /** Resolves when the links have closed for good. */
  readonly ended: Promise<void>;
  #end!: () => void;
  readonly #claiming = new Loop('claiming', { everyMs: 1000, gapMs: 2 }, () => this.#claim());
  readonly #reporting = new Loop('reporting on a channel', { everyMs: REPORT_EVERY_MS, gapMs: 20 }, () =>
    this.#report(),
  );
  #connection: Connection | undefined;
  #connectedAs = '';
  #connectedAtVersion = 0;
  #setUpError: ChannelReport['details']['lastError'];
  #hasQueue = false;
  #reference = randomInt(256);
  #lastState = '';
  #reportedAt = performance.now();
  #rate = { since: Date.now(), accepted: 0, perSecond: 0 };

  constructor(
    private readonly core: Core,
    private readonly recorder: Recorder,
    readonly name: string,
    private readonly epoch: number,
    /** The channel can take attempts, or no longer can. */
    private readonly onStateChange: () => void,
  ) {
    this.ended = new Promise<void>((resolve) => (this.#end = resolve)).then(() => this.#close());
  }

  stop(): Promise<void> {
    this.#end();
    return this.ended;
  }

  /** Whether its reports reach the database. If they do not, it can claim nothing either. */
  get isInTouch(): boolean {
    return performance.now() - this.#reportedAt < OUT_OF_TOUCH_MS;
  }

  /** Told after each round of the dispatcher. */
  setBacklog(waiting: number): void {
    this.#connection?.line.setBacklog(waiting);
    if (waiting > 0) this.wake();
  }

  wake(): void {
    this.#hasQueue = true;
    this.#claiming.wake();
  }

  /** The settings may have changed. */
  reconsider(): void {
    this.#claiming.wake();
  }

  probe(): void {
    this.#connection?.line.probe();
    this.#reporting.wake();
  }

  /** Opens the links, or opens them anew if their settings have changed. */
  async #connect(): Promise<void> {
    const { core, recorder, name: channel } = this;
    const { settings: all, secrets, accounts } = core.cache.stored;
    const [settings, account] = [all.channels.get(channel), accounts.get(channel)];
    const sealed = SECRET_FIELDS.map((field) => secrets.get(secretKey('channels', channel, field)));
    if (!settings || account === undefined) return;
    const stamp = JSON.stringify([settings, account, sealed], (key, value: unknown) =>
      ROUTING_ONLY.some((ignored) => ignored === key) ? undefined : value,
    );
    if (stamp === this.#connectedAs) return;
    await this.#connection?.line.close();
    this.#connection = this.#setUpError = undefined;
    this.#connectedAs = stamp;
    this.#rate.accepted = 0;
    try {
      this.#connection = new Connection({
        core,
        recorder,
        channel,
        account,
        settings: withPasswords(core, channel, settings),
        onRoom: () => this.#hasQueue && this.#claiming.wake(),
        onStatus: this.#reporting.wake,
      });
    } catch (err) {
      this.#setUpError = { at: Date.now(), message: (err as Error).message };
      log.error({ err, channel }, 'a channel cannot connect');
    }
  }

  async #claim(): Promise<boolean> {
    const { core, name: channel, epoch } = this;
    if (this.#connectedAtVersion !== core.rules.version) {
      this.#connectedAtVersion = core.rules.version;
      await this.#connect();
    }
    const connection = this.#connection;
    const room = Math.min(connection?.room() ?? 0, MAX_CLAIM);
    if (!connection || !this.#hasQueue || room === 0) return false;
    this.#hasQueue = false;

    const writeBy = performance.now() + CLAIM_LIFE_MS;
    let claimed: ClaimedPart[] = [];
    let more = false;
    let isStale = false;
    try {
      await core.changeMessages(async (changes) => {
        claimed = [];
        const [fence, rows] = await Promise.all([
          readFence(changes.tx, channel),
          lockQueuedRows(changes.tx, channel, room),
        ]);
        if (fence?.epoch !== epoch) return this.#end();
        // A hold or a pause may be among the changes, so nothing is claimed under the old rules.
        isStale = fence.version !== changes.rules.version || fence.version !== this.#connectedAtVersion;
        if (isStale) return;
        const settings = changes.rules.settings.channels.get(channel);
        if (!settings || settings.paused) return;
        const nextReference = (): number => ++this.#reference % 256;
        claimed = await claimFrom(
          changes,
          { channel, account: connection.parts.account, epoch, settings, nextReference },
          rows,
          room,
        );
        more = rows.length === room || claimed.length !== rows.length;
      });
    } catch (error) {
      // The commit may have gone through all the same.
      for (const part of claimed) connection.answer(part, { kind: 'unwritten' });
      throw error;
    }

    if (isStale) {
      // Not inside the transaction: with many channels, all the connections would be held by those waiting for one.
      this.#hasQueue = true;
      await core.cache.refresh();
      return true;
    }
    if (claimed.length > 0 && connection.breaker.fault) connection.breaker.probed(Date.now());
    for (const part of claimed) connection.write(part, writeBy);
    this.#hasQueue ||= more;
    return more;
  }

  #measureRate(now: number): number {
    const { since, accepted } = this.#rate;
    const total = this.#connection?.accepted ?? 0;
    if (now - since >= RATE_OVER_MS) {
      this.#rate = {
        since: now,
        accepted: total,
        perSecond: Math.round(((total - accepted) * 10_000) / (now - since)) / 10,
      };
    }
    return this.#rate.perSecond;
  }

  async #report(): Promise<void> {
    const now = Date.now();
    const status = this.#connection?.line.status();
    const breaker = this.#connection?.breaker;
    const report: ChannelReport = {
      state: breaker && status?.links ? breaker.state(now) : 'down',
      receivingSince: status?.receivingSince ?? null,
      heardAt: status?.heardAt ?? null,
      details: {
        links: status?.links ?? 0,
        rateLimit: status?.ratePerSecond,
        rate: this.#measureRate(now),
        lastError: this.#setUpError ?? breaker?.fault ?? status?.lastError,
      },
    };
    // `heardAt` vouches that every receipt before it is on record.
    await this.recorder.drained();
    if (!(await reportChannel(this.core.db, this.name, this.epoch, report))) return this.#end();
    this.#reportedAt = performance.now();
    if (report.state === this.#lastState) return;
    log.info({ channel: this.name, error: report.details.lastError?.message }, `channel ${report.state}`);
    this.#lastState = report.state;
    this.onStateChange();
  }

  async #close(): Promise<void> {
    await this.#claiming.stop();
    await Promise.all([this.#connection?.line.close(), this.#reporting.stop()]);
    const report: ChannelReport = {
      state: 'down',
      receivingSince: null,
      heardAt: null,
      details: { links: 0, rate: 0 },
    };
    // If this fails, the channel counts as down a few seconds later anyway.
    await reportChannel(this.core.db, this.name, this.epoch, report).catch(() => false);
  }
}
