import type { ChannelSettings } from '../domain/channel';
import type { HeardReceipt } from '../domain/matching';
import { handsetDigits } from '../domain/phone';
import { receiptKeys } from '../domain/receipt-ids';
import type { Receipt } from '../domain/wire';
import type { Core } from './core';

export interface Hearer {
  core: Core;
  channel: string;
  account: number;
  settings: ChannelSettings;
}

/** Reads a receipt by its channel's settings and tables. */
export function hearReceipt({ core, channel, account, settings }: Hearer, heard: Receipt): HeardReceipt {
  const { state, conflict, stat, error, raw } = heard;
  // Only SMPP's ids are text. The others' are bytes, which have one spelling.
  const { sure, guessed } = receiptKeys(heard, settings.protocol === 'smpp' ? settings.idSpelling : 'same');
  const cause = state === 'failed' ? core.rules.causeReader(channel, settings.protocol)(heard) : undefined;
  return {
    account,
    id: heard.id ?? heard.textId ?? '',
    keys: sure,
    guessedKeys: guessed,
    handset: handsetDigits(heard.recipient, settings.sender),
    receipt: { state, conflict, stat, error, cause, at: Date.now(), raw },
  };
}
