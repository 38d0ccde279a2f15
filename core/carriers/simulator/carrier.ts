import type { Socket } from 'node:net';
import { splitText } from '../../domain/text';
import type { BindAnswer, Face } from './face';
import { completeFate, Fates } from './fate';
import { faultsSchema } from './faults';
import { Handsets } from './handsets';
import { type Letter, Mailbox } from './mailbox';
import { type Bind, type Binding, Session, type SessionHost, type Submission } from './session';
import type { LoggedSubmit, Script, Simulator, SimulatorCounters, SimulatorOptions } from './simulator-types';

const LATE_RECEIPT_MS = 5000;
/** The wait before something that the sender could not store is offered again. */
const RETRY_MS = 500;

/** How the simulated carrier behaves, in any protocol. */
export class SimulatedCarrier implements SessionHost {
  readonly counters: SimulatorCounters = {
    submits: 0,
    receipts: 0,
    receiptsAcknowledged: 0,
    inboundAcknowledged: 0,
    binds: 0,
    links: 0,
  };
  readonly log: LoggedSubmit[] = [];
  readonly handsets = new Handsets();
  readonly sessions = new Set<Session>();
  readonly fates: Fates;
  script: Script | undefined;

  private readonly mailboxes = new Map<string, Mailbox>();
  private readonly timers = new Set<NodeJS.Timeout>();
  private lastAccount: string | undefined;
  /** Inbound messages sent before any account was known. */
  private readonly unaddressed: Letter[] = [];
  private heldReceipts: [Mailbox, Letter][] | undefined;
  /** Ids start from the clock, so that a simulator that is started again does not repeat them. */
  private lastId = Date.now() * 1000;
  private inboundReference = 0;

  constructor(
    readonly face: Face,
    private readonly options: SimulatorOptions,
  ) {
    this.fates = new Fates(options.seed ?? 1, faultsSchema.parse(options.faults ?? {}));
  }

  serve(socket: Socket): void {
    this.sessions.add(new Session(socket, this));
  }

  admit(bind: Bind): Binding | BindAnswer {
    const { account, role } = bind;
    const known = this.options.account === undefined || this.options.account === account;
    if (!known || (this.options.password !== undefined && !bind.hasPassword(this.options.password))) {
      this.options.onEvent?.({ type: 'bindRefused', account });
      return known ? 'wrongPassword' : 'wrongAccount';
    }
    this.counters.binds++;
    this.counters.links++;
    this.lastAccount = account;
    const mailbox = this.mailbox(account);
    for (const letter of this.unaddressed.splice(0)) mailbox.post(letter);
    this.options.onEvent?.({ type: 'bound', account, role });
    return { account, role, mailbox };
  }

  onSubmit(session: Session, { account, mailbox }: Binding, { part, wantsReceipt }: Submission, frame: Buffer): void {
    const { idSpelling, latencyMs, receiptDelayMs = 0, lateReceiptMs = LATE_RECEIPT_MS } = this.fates.faults;
    const scripted = this.script?.(part);
    const fate = scripted ? completeFate(scripted) : this.fates.draw(part.to);
    const serial = ++this.lastId;
    const id = serial.toString(idSpelling === 'hex_to_dec' ? 16 : 10);

    this.counters.submits++;
    if (this.options.keepLog !== false || this.options.onEvent) {
      this.record({ ...part, at: performance.timeOrigin + performance.now(), account, id, fate });
    }
    if (fate.link === 'dropped') session.drop();
    if (fate.link === 'silent') session.silence();

    const report = (): void => {
      if (!wantsReceipt || fate.delivery === 'none' || fate.receipt === 'lost') return;
      const receiptId = idSpelling ? serial.toString(idSpelling === 'dec_to_hex' ? 16 : 10) : id;
      for (let copies = fate.receipt === 'repeated' ? 2 : 1; copies > 0; copies--) {
        this.postReceipt(mailbox, { kind: 'receipt', frame: this.face.receipt(part, receiptId, fate.delivery) });
      }
    };
    if (fate.receipt === 'early') report();
    this.after(latencyMs, () => {
      if (fate.response !== 'lost') session.send(this.face.answerSubmit(frame, fate.response, id));
      if (fate.receipt !== 'early') this.after(receiptDelayMs + (fate.receipt === 'late' ? lateReceiptMs : 0), report);
    });
  }

  onAcknowledged(letter: Letter, stored: boolean, mailbox: Mailbox): void {
    if (!stored) this.after(RETRY_MS, () => mailbox.post(letter));
    else if (letter.kind === 'receipt') this.counters.receiptsAcknowledged++;
    else this.counters.inboundAcknowledged++;
  }

  onClosed(session: Session): void {
    this.sessions.delete(session);
    if (!session.binding) return;
    this.counters.links--;
    this.options.onEvent?.({ type: 'closed', account: session.binding.account });
  }

  holdReceipts(): void {
    this.heldReceipts ??= [];
  }

  releaseReceipts(): void {
    const held = this.heldReceipts ?? [];
    this.heldReceipts = undefined;
    for (const [mailbox, letter] of held) mailbox.post(letter);
  }

  sendInbound({ from, to, text, account = this.lastAccount }: Parameters<Simulator['sendInbound']>[0]): void {
    const { encoding, parts } = splitText(text, 'gsm');
    const reference = ++this.inboundReference & 0xff;
    parts.forEach((data, index) => {
      const concat = parts.length > 1 ? { reference, total: parts.length, number: index + 1 } : undefined;
      const frame = this.face.inbound({ from: from.replace(/^\+/, ''), to, encoding, data, concat });
      if (account === undefined) this.unaddressed.push({ kind: 'inbound', frame });
      else this.mailbox(account).post({ kind: 'inbound', frame });
    });
  }

  cancelTimers(): void {
    for (const timer of this.timers) clearTimeout(timer);
    this.timers.clear();
  }

  private record(submit: LoggedSubmit): void {
    if (this.options.keepLog !== false) {
      this.log.push(submit);
      if (submit.fate.delivery === 'delivered') this.handsets.receive(submit);
    }
    this.options.onEvent?.({ type: 'submit', submit });
  }

  private postReceipt(mailbox: Mailbox, letter: Letter): void {
    this.counters.receipts++;
    if (this.heldReceipts) this.heldReceipts.push([mailbox, letter]);
    else mailbox.post(letter);
  }

  private mailbox(account: string): Mailbox {
    const mailbox = this.mailboxes.get(account) ?? new Mailbox();
    this.mailboxes.set(account, mailbox);
    return mailbox;
  }

  private after(delayMs: number | undefined, action: () => void): void {
    if (!delayMs) return action();
    const timer = setTimeout(() => {
      this.timers.delete(timer);
      action();
    }, delayMs);
    this.timers.add(timer);
  }
}
