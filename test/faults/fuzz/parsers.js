// The built parsers, in a thread with a small heap. A parser may return anything, and throw only its own refusal.
const { Readable } = require('node:stream');
const { parentPort, workerData: place } = require('node:worker_threads');
const { HttpError } = require('../../../dist/api/problem');
const { readCall } = require('../../../dist/api/soap/xml');
const { Framer, FramingError } = require('../../../dist/core/carriers/framing');
const { protocolOf } = require('../../../dist/core/carriers/line');
const { printable, readLabels } = require('../../../dist/core/carriers/receipt-text');
const { faceOf } = require('../../../dist/core/carriers/simulator/simulator');
const { inboundOf, withoutHeader } = require('../../../dist/core/carriers/user-data');
const { Calendar } = require('../../../dist/core/domain/calendar');
const { durationMs, durationSchema } = require('../../../dist/core/domain/duration');
const { hoursSchema } = require('../../../dist/core/domain/hours');
const { Keywords } = require('../../../dist/core/domain/inbound/keywords');
const { keywordSchema } = require('../../../dist/core/domain/inbound/settings');
const { handsetDigits, parsePhone } = require('../../../dist/core/domain/phone');
const { cronSchema, temporalCron } = require('../../../dist/core/domain/pipelines/cron');
const { idKey } = require('../../../dist/core/domain/receipt-ids');
const { checked, Refusal } = require('../../../dist/core/domain/refusal');
const { openSheet, readAccount, readPhone } = require('../../../dist/core/domain/sheets');
const { Wording, wordingSchema } = require('../../../dist/core/domain/template');
const { Zone } = require('../../../dist/core/domain/zone');

const REFUSALS = [Refusal, FramingError, HttpError];
const zone = new Zone('Europe/Berlin');

function ensure(isSo, what) {
  if (!isSo) throw new Error(what);
}

function ensureStorable(fields) {
  const texts = Object.values(fields).filter((value) => typeof value === 'string');
  ensure(!/[\0\p{Surrogate}]/u.test(texts.join(' ')), 'gave what PostgreSQL cannot store');
}

const ruleFor = (word) => checked(keywordSchema, { words: [word], action: 'reply', text: 'Hi', arguments: ['a', 'b'] });
const keywords = new Keywords(new Map(['DF', '电费', '?', '95'].map((word) => [word, ruleFor(word)])));

async function sheet(bytes) {
  const { pages, phoneColumn, accountColumn } = await openSheet(Readable.from([bytes]));
  for await (const page of pages) {
    for (const { cells } of page) void [readPhone(cells[phoneColumn] ?? ''), readAccount(cells[accountColumn] ?? '')];
  }
}

const PARSERS = {
  /** Both ends of a link, with the stream cut in two. */
  link(bytes, settings) {
    const [protocol, face] = [protocolOf(settings), faceOf(settings)];
    const onFrame = (frame) => {
      face.read(frame);
      const { kind, receipt, inbound, result, reply } = protocol.read(frame);
      ensureStorable({ ...receipt, ...inbound, ...result });
      if (receipt || inbound) protocol.acknowledge(frame, true);
      if (receipt) void [idKey(receipt.id ?? ''), handsetDigits(receipt.recipient, settings.sender)];
      if (kind === 'login') reply(false);
    };
    const framer = new Framer(protocol.framing);
    for (const chunk of [bytes.subarray(0, bytes.length >> 1), bytes.subarray(bytes.length >> 1)])
      framer.push(chunk, onFrame);
  },
  receipt: (bytes) => ensureStorable({ ...readLabels(bytes.toString('latin1')), raw: printable(`${bytes}`) }),
  header(bytes) {
    const userData = withoutHeader(bytes);
    const { concat } = userData;
    ensure(!concat || (concat.number >= 1 && concat.number <= concat.total), 'gave a part that no text has');
    for (const encoding of ['gsm', 'ascii', 'ucs2', 'gbk']) ensureStorable(inboundOf({}, 0, encoding, userData));
  },
  sheet,
  soap: (bytes) => readCall(`${bytes}`),
  template: (bytes) => new Wording(checked(wordingSchema, `${bytes}`)).fill((name) => name),
  cron: (bytes) => ensure(temporalCron(checked(cronSchema, `${bytes}`)).split(' ').length === 7, 'lost a field'),
  text: (bytes) => keywords.read({ text: `${bytes}`, incomplete: false }),
  word(bytes) {
    const found = new Keywords(new Map([['rule', ruleFor(`${bytes}`)]])).read({ text: `${bytes}`, incomplete: false });
    ensure(found, 'took a keyword that does not match itself');
  },
  hours(bytes) {
    const now = Date.UTC(2027, 2, 28);
    const opening = new Calendar(zone, [checked(hoursSchema, `${bytes}`.split(','))], []).nextOpening(now);
    ensure(opening >= now && Number.isFinite(opening), 'took hours that never open');
  },
  duration: (bytes) => ensure(Number.isSafeInteger(durationMs(checked(durationSchema, `${bytes}`))), 'gave no number'),
  phone: (bytes) => ensure(/^\+\d+$/.test(parsePhone(`${bytes}`) ?? '+1'), 'gave no E.164'),
};

parentPort.on('message', async ({ parser, settings, inputs }) => {
  let [values, slowestMs] = [0, 0];
  for (const [index, input] of inputs.entries()) {
    Atomics.store(place, 0, index);
    const startedAt = performance.now();
    try {
      await PARSERS[parser](Buffer.from(input), settings);
      values++;
    } catch (error) {
      if (!REFUSALS.some((kind) => error instanceof kind)) return parentPort.postMessage({ error: `${error?.stack}` });
    }
    slowestMs = Math.max(slowestMs, performance.now() - startedAt);
  }
  parentPort.postMessage({ values, slowestMs, bufferBytes: process.memoryUsage().arrayBuffers });
});
