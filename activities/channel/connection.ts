import { openLine } from '../../core/carriers/line';
import type { Line } from '../../core/carriers/line-types';
import { Breaker } from '../../core/domain/breaker';
import type { ChannelSettings } from '../../core/domain/channel';
import type { SubmitResult } from '../../core/domain/wire';
import type { Core } from '../../core/services/core';
import { hearReceipt } from '../../core/services/hear-receipt';
import type { ClaimedPart } from './claim';
import type { Recorder } from './recorder';

export interface ConnectionParts {
  core: Core;
  recorder: Recorder;
  channel: string;
  account: number;
  /** With the password. */
  settings: ChannelSettings;
  onRoom: () => void;
  onStatus: () => void;
}

const ignore = (): void => undefined;

/** A channel's line under one set of settings, with all that the carrier says on it going to the recorder. */
export class Connection {
  readonly line: Line;
  readonly breaker = new Breaker();
  /** Parts that the carrier has accepted. */
  accepted = 0;

  constructor(readonly parts: ConnectionParts) {
    const { recorder, channel, settings, onRoom, onStatus } = parts;
    this.line = openLine(settings, {
      onReceipt: (receipt) => recorder.record({ receipt: hearReceipt(parts, receipt) }),
      onInbound: (inbound, unbrokenSince) =>
        recorder.record({ inbound: { ...inbound, channel, at: Date.now(), unbrokenSince } }),
      onRoom,
      onStatus,
    });
  }

  /** How many parts to claim now. */
  room(): number {
    const state = this.breaker.state(Date.now());
    return state === 'up' ? this.line.room() : state === 'probing' ? Math.min(1, this.line.room()) : 0;
  }

  write(part: ClaimedPart, writeBy: number): void {
    this.line.submit(part.submit, writeBy, (result) => this.answer(part, result));
  }

  answer({ claim, submit }: ClaimedPart, result: SubmitResult): void {
    const { recorder, channel, account, onStatus } = this.parts;
    if (result.kind === 'accepted') this.accepted++;
    if (this.breaker.note(result, Date.now())) onStatus();
    // If it is never recorded, the part stays unknown, which is safe.
    recorder.record({ answer: { claim, result, channel, account, to: submit.to } }).catch(ignore);
  }
}
