// Envelopes to values and back, by the `soap` library and the WSDL. The library is lenient, so it is shown only XML that
// a strict parser has passed, and it writes only text that is already escaped.
import { SaxesParser, type SaxesTagNS } from 'saxes';
import { WSDL } from 'soap';
import { HttpError, type Problem } from '../problem';
import { bareType, NAMESPACE, OPERATIONS, TYPES, wsdlAt, type Operation, type Shape } from './wsdl';

const ENVELOPE = 'http://schemas.xmlsoap.org/soap/envelope/';
const INSTANCE = 'http://www.w3.org/2001/XMLSchema-instance';

/** The parser looks a prefix up through every open element. */
const MAX_DEPTH = 32;

/** Fifty for each message of a full batch. Tiny elements cost far more than their bytes. */
const MAX_ELEMENTS = 500_000;

/** Of one element, whose attributes the parser holds all at once. */
const MAX_ATTRIBUTES = 100;

const asWritten = (text: string): string => text;

const loading = new Promise<WSDL>((resolve, reject) => {
  const wsdl = new WSDL(wsdlAt('/soap'), '', {
    escapeXML: false,
    // The library would read "12x" as 12, and an instant without an offset in this machine's zone.
    customDeserializer: { int: asWritten, dateTime: asWritten },
  });
  // The constructor does not pass this one on.
  wsdl.options.preserveWhitespace = true;
  wsdl.onReady((error: Error | null) => (error ? reject(error) : resolve(wsdl)));
});

/** XML 1.0 has no way to write most control characters, and a handset can send them. */
export const escape = (text: string): string =>
  text
    .replace(/[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu, '\ufffd')
    .replace(/[&<>"\r]/g, (character) => `&#${character.charCodeAt(0)};`);

const envelope = (body: string): string =>
  `<soap:Envelope xmlns:soap="${ENVELOPE}"><soap:Body>${body}</soap:Body></soap:Envelope>`;

const badXml = (why: string): HttpError => new HttpError(400, 'bad_xml', `The body is not a SOAP 1.1 call: ${why}`);

const isSet = (tag: SaxesTagNS, uri: string, local: string): boolean =>
  Object.values(tag.attributes).some((one) => one.uri === uri && one.local === local && /^(1|true)$/.test(one.value));

/** What an element holds: known fields, text, or nothing that we read. */
type Content = Shape | 'text' | 'envelope' | 'header' | 'body' | 'ignored';

function contentOf(tag: SaxesTagNS, parent: Content | undefined): Content {
  const { uri, local } = tag;
  const name = local.slice(0, 100);
  if (parent === undefined) {
    if (uri !== ENVELOPE || local !== 'Envelope') throw badXml(`its root must be an Envelope of ${ENVELOPE}`);
    return 'envelope';
  }
  if (parent === 'envelope') return uri !== ENVELOPE ? 'ignored' : local === 'Body' ? 'body' : 'header';
  if (parent === 'header' && isSet(tag, ENVELOPE, 'mustUnderstand'))
    throw badXml(`the header ${name} is not understood`);
  if (parent === 'header' || parent === 'ignored') return 'ignored';
  if (parent === 'body') {
    if (!Object.hasOwn(OPERATIONS, local)) throw badXml(`there is no operation ${name}`);
    return OPERATIONS[local as Operation].input;
  }
  if (parent === 'text' || !Object.hasOwn(parent, local)) throw badXml(`${name} is not a known field in its place`);
  return isSet(tag, INSTANCE, 'nil') ? 'ignored' : (TYPES[bareType(parent[local] ?? '')] ?? 'text');
}

/** The call alone, with only the WSDL's elements: no attributes, no nil elements, and CDATA as plain text. */
function plainCall(xml: string): { operation: Operation; plain: string } {
  const parser = new SaxesParser({ xmlns: true });
  const open: Content[] = [];
  const plain: string[] = [];
  const operations: string[] = [];
  let elements = 0;
  let attributes = 0;
  const isKept = (content: Content | undefined): boolean => content === 'text' || typeof content === 'object';
  const onText = (text: string): void => {
    if (open.at(-1) === 'text') plain.push(escape(text));
    else if (isKept(open.at(-1)) && text.trim()) throw badXml('it has text outside its fields');
  };
  parser.on('doctype', () => {
    throw badXml('a DOCTYPE is not allowed');
  });
  parser.on('error', ({ message }) => {
    throw badXml(message.slice(0, 200));
  });
  parser.on('attribute', () => {
    if (++attributes > MAX_ATTRIBUTES) throw badXml(`an element has over ${MAX_ATTRIBUTES} attributes`);
  });
  parser.on('opentag', (tag) => {
    attributes = 0;
    if (++elements > MAX_ELEMENTS) throw badXml(`it has over ${MAX_ELEMENTS} elements`);
    if (open.at(-1) === 'body') operations.push(tag.local);
    if (open.push(contentOf(tag, open.at(-1))) > MAX_DEPTH) throw badXml(`it is over ${MAX_DEPTH} elements deep`);
    if (isKept(open.at(-1))) plain.push(`<${tag.local}>`);
  });
  parser.on('closetag', ({ local }) => isKept(open.pop()) && plain.push(`</${local}>`));
  parser.on('text', onText);
  parser.on('cdata', onText);
  parser.write(xml).close();
  if (operations.length !== 1) throw badXml('its Body must hold one operation');
  return { operation: operations[0] as Operation, plain: plain.join('') };
}

export type Fields = Record<string, unknown>;

export async function readCall(xml: string): Promise<{ operation: Operation; input: Fields }> {
  const { operation, plain } = plainCall(xml);
  const { Body } = (await loading).xmlToObject(envelope(plain)) as { Body: Record<string, Fields | null> };
  return { operation, input: Body[operation] ?? {} };
}

/** The fields that a shape has, in its order, which strict clients insist on. */
function shaped(shape: Shape, fields: Fields): Fields {
  const present = Object.entries(shape).filter(([name]) => fields[name] != null);
  return Object.fromEntries(
    present.map(([name, type]) => {
      const inner = TYPES[bareType(type)];
      const write = (value: unknown): unknown => (inner ? shaped(inner, value as Fields) : escape(String(value)));
      return [name, type.endsWith('*') ? (fields[name] as unknown[]).map(write) : write(fields[name])];
    }),
  );
}

async function writeElement(name: string, shape: Shape, fields: Fields): Promise<string> {
  return (await loading).objectToDocumentXML(name, shaped(shape, fields), 'tns', NAMESPACE) as string;
}

const DECLARATION = '<?xml version="1.0" encoding="utf-8"?>';

export async function writeReply(operation: Operation, output: Fields): Promise<string> {
  return DECLARATION + envelope(await writeElement(`${operation}Response`, OPERATIONS[operation].output, output));
}

export async function writeFault(problem: Problem): Promise<string> {
  const code = `<faultcode>soap:${problem.status < 500 ? 'Client' : 'Server'}</faultcode>`;
  const detail = `<detail>${await writeElement('problem', TYPES.Problem as Shape, problem)}</detail>`;
  return (
    DECLARATION +
    envelope(`<soap:Fault>${code}<faultstring>${escape(problem.detail)}</faultstring>${detail}</soap:Fault>`)
  );
}
