import type { z } from 'zod';
import type { ProtocolName } from '../../domain/channel';
import type { Alphabet } from '../../domain/text';
import type { Role } from '../protocol';
import type { SubmittedPart } from './face';
import type { Fate } from './fate';
import type { faultsSchema } from './faults';

/** One submit as the carrier saw it. `to` is digits, with the country code and no plus. */
export interface LoggedSubmit extends SubmittedPart {
  /** Epoch ms, with a fraction. */
  at: number;
  account: string;
  /** As the response spells it. */
  id: string;
  fate: Fate;
}

/** Decides one submit's fate in place of the faults. Returning nothing leaves it to them. */
export type Script = (part: SubmittedPart) => Partial<Fate> | undefined;

export type SimulatorEvent =
  | { type: 'bound'; account: string; role: Role }
  | { type: 'bindRefused'; account: string }
  | { type: 'closed'; account: string }
  | { type: 'submit'; submit: LoggedSubmit };

export interface SimulatorOptions {
  /** SMPP unless given. */
  protocol?: ProtocolName;
  /** Where SGIP's reports and inbound messages go, by default under the sender's own login. Without it they wait. */
  callBack?: { host: string; port: number; account?: string; password?: string };
  /** Binds beyond this many are refused. */
  maxLinks?: number;
  /** 127.0.0.1 unless given. */
  host?: string;
  /** A free one unless given. */
  port?: number;
  /** Any account and any password are taken unless these are given. */
  account?: string;
  password?: string;
  /** In PEM. */
  tls?: { key: string | Buffer; cert: string | Buffer };
  seed?: number;
  faults?: z.input<typeof faultsSchema>;
  onEvent?: (event: SimulatorEvent) => void;
  /** Keeps `log` and the handsets, which grow with every submit. True unless given. */
  keepLog?: boolean;
}

export interface SimulatorCounters {
  submits: number;
  /** Receipts made, whether they have left or not. A repeated one counts twice. */
  receipts: number;
  receiptsAcknowledged: number;
  inboundAcknowledged: number;
  /** Binds accepted so far. */
  binds: number;
  /** Links bound now. */
  links: number;
}

export interface Simulator {
  readonly port: number;
  readonly counters: Readonly<SimulatorCounters>;
  /** Every submit, in the order of arrival. */
  readonly log: readonly LoggedSubmit[];
  /** The submits to one number, written with or without its plus and country code. */
  submitsTo(number: string): LoggedSubmit[];
  /** The whole texts that a number has received. A long one counts once all its parts have come. */
  handset(number: string): string[];
  /** Replaces all the faults. */
  setFaults(faults: z.input<typeof faultsSchema>): void;
  setScript(script: Script | undefined): void;
  dropLinks(): void;
  /** Leaves the present links open, but deaf and dumb. */
  silenceLinks(): void;
  /** Drops every link, and every new connection until `restore`. Receipts wait at the carrier. */
  cut(): void;
  restore(): void;
  /** Keeps new receipts back until `releaseReceipts`. */
  holdReceipts(): void;
  releaseReceipts(): void;
  /** A text from a handset, to `account` or else to whichever was bound last. */
  sendInbound(message: { from: string; to: string; text: string; account?: string; alphabet?: Alphabet }): void;
  stop(): Promise<void>;
}
