import net, { type Socket } from 'node:net';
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
const REDIAL_MS = 200;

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
  /** No connection is made, in either direction. */
  isCut = false;

  private readonly mailboxes = new Map<string, Mailbox>();
  /** The accounts that are being called back, or were a moment ago. */
  private readonly calling = new Set<string>();
  /** Those that came in the clear, to call back with. */
  private readonly passwords = new Map<string, string>();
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

  get idleCloseMs(): number | undefined {
    return this.fates.faults.idleCloseMs;
  }

  serve(socket: Socket): void {
    this.sessions.add(new Session(socket, this));
  }

  admit(bind: Bind): Binding | BindAnswer {
    const { account, role } = bind;
    const refusal = this.refusalOf(bind);
    if (refusal) {
      this.options.onEvent?.({ type: 'bindRefused', account });
      return refusal;
    }
    if (bind.password !== undefined) this.passwords.set(account, bind.password);
    this.counters.binds++;
    this.counters.links++;
    this.lastAccount = account;
    const mailbox = this.mailbox(account);
    for (const letter of this.unaddressed.splice(0)) mailbox.post(letter);
    this.options.onEvent?.({ type: 'bound', account, role });
    return { account, role, mailbox };
  }

  onSubmit(session: Session, { account, mailbox }: Binding, { part, wantsReceipt }: Submission, frame: Buffer): void {
    const idSpelling = this.face.idOf ? undefined : this.fates.faults.idSpelling;
    const { latencyMs, receiptDelayMs = 0, lateReceiptMs = LATE_RECEIPT_MS } = this.fates.faults;
    const scripted = this.script?.(part);
    const fate = scripted ? completeFate(scripted) : this.fates.draw(part.to);
    const serial = ++this.lastId;
    const id = this.face.idOf?.(serial, frame) ?? serial.toString(idSpelling === 'hex_to_dec' ? 16 : 10);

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
    if (session.call) return this.redial(session.call);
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

  sendInbound(message: Parameters<Simulator['sendInbound']>[0]): void {
    const { from, to, text, account = this.lastAccount, alphabet = this.face.alphabet } = message;
    const { encoding, parts } = splitText(text, alphabet);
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

  private refusalOf(bind: Bind): BindAnswer | undefined {
    const { account, password, maxLinks = Infinity } = this.options;
    if (bind.wrongVersion) return 'wrongVersion';
    if (account !== undefined && account !== bind.account) return 'wrongAccount';
    if (password !== undefined && !bind.hasPassword(password)) return 'wrongPassword';
    return this.counters.links >= maxLinks ? 'alreadyBound' : undefined;
  }

  /** Like a real gateway, it calls only when it has something to deliver. */
  private callBack(account: string): void {
    const { callBack } = this.options;
    if (!callBack || !this.face.callBack || this.calling.has(account)) return;
    this.calling.add(account);
    const call: Binding = { account, role: 'receive', mailbox: this.mailbox(account) };
    if (this.isCut) return this.redial(call);
    const session = new Session(net.connect(callBack.port, callBack.host), this, call);
    this.sessions.add(session);
    const login = this.face.callBack(
      callBack.account ?? account,
      callBack.password ?? this.passwords.get(account) ?? '',
    );
    this.face.stamp(login, 0);
    session.send(login);
  }

  private redial({ account, mailbox }: Binding): void {
    this.after(REDIAL_MS, () => {
      this.calling.delete(account);
      mailbox.deliver();
    });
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
    const mailbox = this.mailboxes.get(account) ?? new Mailbox(() => this.callBack(account));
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
