// Turns the rows of a list into personal texts, and keeps the count.
import type { Campaign } from './campaign';
import type { Message } from './message';
import { UNSTORABLE } from './names';
import { previewer, type Preview } from './preview';
import type { Reach } from './reach';
import { Refusal } from './refusal';
import type { Rules } from './rules';
import { SeenRows } from './seen-rows';
import { readAccount, readPhone, type SheetRow } from './sheets';
import { columnOf } from './sheets/header';
import { listed, quoted } from './sheets/limits';
import { Wording } from './template';

const MAX_ACCOUNT_LENGTH = 64;
const SHOWN = { rejected: 1000, repeated: 100, samples: 3 };

export interface Layout {
  columns: string[];
  phoneColumn: number;
  accountColumn: number | undefined;
  /** Gives each message its reference. No two rows may have the same. */
  referenceColumn?: number;
  /** Of a follow-up's list, how far its rows had got in the campaign before. They keep their numbers from there. */
  reaches?: Reach[];
}

/** `canceled` is for a row of an earlier list, whose customer an operator has taken out. */
export type ListRow = SheetRow & { canceled?: boolean };

/** A file, some JSON pages or an earlier list. */
export interface ListSource extends Layout {
  pages: AsyncIterable<ListRow[]>;
}

export interface Recipient {
  row: number;
  /** `withdrawn` was accepted, and then canceled before its release. */
  state: 'accepted' | 'repeated' | 'rejected' | 'withdrawn';
  reason: string | null;
  /** Null where no other text could mend the row. */
  to: string | null;
  account: string | null;
  text: string | null;
  reference?: string;
  /** Of a repeated row, the first that has the same. */
  repeats?: number | null;
  cells: string[];
}

interface Remark {
  row: number;
  reason: string;
}

export interface ListSummary extends Layout {
  lastRow: number;
  accepted: number;
  rejectedCount: number;
  repeatedCount: number;
  /** The first of each. */
  rejected: Remark[];
  repeated: Remark[];
  /** The first texts, and the longest. */
  samples: (Preview & { row: number; to: string })[];
  parts: number;
  /** How many JSON pages it was made of. */
  pages?: number;
}

export class ListChecker {
  /** How many of the accepted rows stay canceled. */
  withdrawn = 0;
  readonly #summary: ListSummary;
  readonly #wording: Wording;
  readonly #places = new Map<string, number>();
  readonly #preview: (text: string) => Preview;
  readonly #seen = new SeenRows();
  #longest: ListSummary['samples'][number] | undefined;

  /** Refuses a list that lacks a column for one of the text's blanks. */
  constructor({ columns, phoneColumn, accountColumn, referenceColumn, reaches }: Layout, text: string, rules: Rules) {
    this.#wording = new Wording(text);
    for (const variable of this.#wording.variables) {
      const place = columnOf(columns, variable);
      if (place === undefined) {
        const has = listed(columns.filter(Boolean));
        throw Refusal.of('text', `has the blank ${quoted(variable)}, but the list's columns are ${has}; rename one`);
      }
      this.#places.set(variable, place);
    }
    this.#preview = previewer(rules.settings.channels.values());
    const counts = { lastRow: 0, accepted: 0, rejectedCount: 0, repeatedCount: 0, parts: 0 };
    this.#summary = {
      columns,
      phoneColumn,
      accountColumn,
      referenceColumn,
      reaches,
      ...counts,
      rejected: [],
      repeated: [],
      samples: [],
    };
  }

  /** Rows come in order. */
  check(given: ListRow): Recipient {
    const recipient = this.#judge(given);
    const { row, state, reason, to, text } = recipient;
    const summary = this.#summary;
    summary.lastRow = row;
    if (state === 'rejected' || state === 'repeated') {
      if (summary[`${state}Count`]++ < SHOWN[state]) summary[state].push({ row, reason: reason ?? '' });
    } else if (state === 'withdrawn') {
      summary.accepted++;
      this.withdrawn++;
    } else if (to && text) {
      const preview = this.#preview(text);
      summary.parts += preview.parts;
      const longest = preview.characters > (this.#longest?.characters ?? 0);
      summary.accepted++;
      if (summary.samples.length < SHOWN.samples) summary.samples.push({ row, to, ...preview });
      if (longest) this.#longest = { row, to, ...preview };
    }
    return recipient;
  }

  summary(): ListSummary {
    const { samples } = this.#summary;
    const longest = this.#longest && !samples.some(({ row }) => row === this.#longest?.row) ? [this.#longest] : [];
    return { ...this.#summary, samples: [...samples, ...longest] };
  }

  #judge({ row, cells, fault, canceled }: ListRow): Recipient {
    const { phoneColumn, accountColumn, referenceColumn } = this.#summary;
    const reject = (reason: string, to: string | null = null, account: string | null = null): Recipient => ({
      row,
      state: 'rejected',
      reason,
      to,
      account,
      text: null,
      cells,
    });
    if (fault) return reject(fault);
    const phone = readPhone(cells[phoneColumn] ?? '');
    if ('reason' in phone) return reject(phone.reason);
    const read = accountColumn === undefined ? { account: undefined } : readAccount(cells[accountColumn] ?? '');
    if ('reason' in read) return reject(read.reason);
    const [{ to }, account = null] = [phone, read.account];
    if (account && (account.length > MAX_ACCOUNT_LENGTH || UNSTORABLE.test(account))) {
      return reject(`the account must be plain text of at most ${MAX_ACCOUNT_LENGTH} characters`);
    }

    const text = this.#wording.fill((variable) => cells[this.#places.get(variable) ?? -1]);
    const state = canceled ? 'withdrawn' : 'accepted';
    if (typeof text !== 'string') {
      if (canceled) return { row, state, reason: null, to, account, text: '', cells };
      return reject(`column ${quoted(text.variable)} ${text.fault}`, to, account);
    }
    const first = this.#seen.firstWith(`${to}\0${account ?? ''}\0${text}`, row);
    if (first !== row)
      return { row, state: 'repeated', reason: `repeats row ${first}`, repeats: first, to, account, text, cells };
    const reference = referenceColumn === undefined ? undefined : cells[referenceColumn];
    return { row, state, reason: null, to, account, text, reference, cells };
  }
}

/** The seconds of sending that a list needs at the channels' rates and the campaign's pace; undefined with no channel. */
export function expectedSeconds({ ratePerSecond }: Campaign, list: ListSummary, rules: Rules): number | undefined {
  const open = [...rules.settings.channels.values()].filter(({ paused, draining }) => !paused && !draining);
  const regular = open.filter(({ standby }) => !standby);
  const rate = (regular.length > 0 ? regular : open).reduce((sum, channel) => sum + channel.ratePerSecond, 0);
  return rate > 0 ? Math.ceil(Math.max(list.parts / rate, list.accepted / (ratePerSecond ?? Infinity))) : undefined;
}

/** A stored row, with the message that stands for it once it is released. That is null again if it has been removed. */
export type ReleasedRecipient = Recipient & { messageId: string | null; message: Message | null };
