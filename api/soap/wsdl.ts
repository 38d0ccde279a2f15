// SOAP 1.1, document/literal wrapped: the style that every generator of the last twenty years reads.

export const NAMESPACE = 'urn:postrider:v1';

/** Fields in their order, each with its type. `?` marks one that may be left out, and `*` a list. */
export type Shape = Record<string, string>;

export const TYPES: Record<string, Shape> = {
  Param: { name: 'string', value: 'string' },
  NewMessage: {
    to: 'string',
    category: 'string',
    text: 'string?',
    template: 'string?',
    param: 'Param*',
    reference: 'string?',
    account: 'string?',
    topic: 'string?',
    sendAt: 'dateTime?',
    expiresAt: 'dateTime?',
  },
  Problem: { code: 'string', status: 'int', detail: 'string', retryAfter: 'int?' },
  Result: { id: 'string?', status: 'string?', error: 'Problem?' },
  Message: {
    id: 'string',
    status: 'string',
    reason: 'string?',
    to: 'string',
    category: 'string',
    text: 'string',
    reference: 'string?',
    account: 'string?',
    createdAt: 'dateTime',
    deliveredAt: 'dateTime?',
  },
  Status: {
    id: 'string',
    status: 'string',
    sequence: 'long',
    reference: 'string?',
    account: 'string?',
    reason: 'string?',
    carrierCode: 'string?',
    deliveredAt: 'dateTime?',
    category: 'string',
    campaign: 'string?',
  },
  Received: {
    id: 'string',
    from: 'string',
    to: 'string',
    text: 'string',
    keyword: 'string?',
    channel: 'string?',
    incomplete: 'boolean?',
  },
  Event: { id: 'string', type: 'string', at: 'dateTime', status: 'Status?', received: 'Received?' },
};

export const OPERATIONS = {
  Send: { input: { message: 'NewMessage' }, output: { id: 'string', status: 'string' } },
  SendBatch: { input: { message: 'NewMessage*' }, output: { result: 'Result*' } },
  QueryStatus: { input: { id: 'string?', reference: 'string?' }, output: { message: 'Message' } },
  ReadEvents: {
    input: { cursor: 'string?', type: 'string*', limit: 'int?' },
    output: { event: 'Event*', nextCursor: 'string', more: 'boolean' },
  },
} satisfies Record<string, { input: Shape; output: Shape }>;
export type Operation = keyof typeof OPERATIONS;

export const bareType = (type: string): string => type.replace(/[?*]$/, '');

const OCCURS: Record<string, string> = { '?': ' minOccurs="0"', '*': ' minOccurs="0" maxOccurs="unbounded"' };

function sequence(shape: Shape): string {
  const elements = Object.entries(shape).map(([name, marked]) => {
    const type = bareType(marked);
    return `\n        <xsd:element name="${name}" type="${type in TYPES ? 'tns' : 'xsd'}:${type}"${OCCURS[marked.slice(-1)] ?? ''}/>`;
  });
  return `<xsd:sequence>${elements.join('')}\n      </xsd:sequence>`;
}

const each = <Value>(table: Record<string, Value>, write: (name: string, value: Value) => string): string =>
  Object.entries(table)
    .map(([name, value]) => write(name, value))
    .join('');

const element = (name: string, shape: Shape): string => `
      <xsd:element name="${name}"><xsd:complexType>${sequence(shape)}</xsd:complexType></xsd:element>`;

const complexType = (name: string, shape: Shape): string => `
      <xsd:complexType name="${name}">${sequence(shape)}</xsd:complexType>`;

const messages = (name: string): string => `
  <message name="${name}Request"><part name="parameters" element="tns:${name}"/></message>
  <message name="${name}Response"><part name="parameters" element="tns:${name}Response"/></message>`;

const operation = (name: string): string => `
    <operation name="${name}">
      <input message="tns:${name}Request"/>
      <output message="tns:${name}Response"/>
      <fault name="Refusal" message="tns:Refusal"/>
    </operation>`;

const binding = (name: string): string => `
    <operation name="${name}">
      <soap:operation soapAction="${NAMESPACE}/${name}"/>
      <input><soap:body use="literal"/></input>
      <output><soap:body use="literal"/></output>
      <fault name="Refusal"><soap:fault name="Refusal" use="literal"/></fault>
    </operation>`;

/** `location` must already be escaped. */
export const wsdlAt = (location: string): string => `<?xml version="1.0" encoding="utf-8"?>
<definitions name="Postrider" targetNamespace="${NAMESPACE}" xmlns:tns="${NAMESPACE}"
    xmlns="http://schemas.xmlsoap.org/wsdl/" xmlns:soap="http://schemas.xmlsoap.org/wsdl/soap/"
    xmlns:xsd="http://www.w3.org/2001/XMLSchema">
  <types>
    <xsd:schema targetNamespace="${NAMESPACE}" elementFormDefault="qualified">${each(TYPES, complexType)}${each(
      OPERATIONS,
      (name, { input, output }) => element(name, input) + element(`${name}Response`, output),
    )}
      <xsd:element name="problem" type="tns:Problem"/>
    </xsd:schema>
  </types>${each(OPERATIONS, messages)}
  <message name="Refusal"><part name="problem" element="tns:problem"/></message>
  <portType name="Postrider">${each(OPERATIONS, operation)}
  </portType>
  <binding name="PostriderBinding" type="tns:Postrider">
    <soap:binding style="document" transport="http://schemas.xmlsoap.org/soap/http"/>${each(OPERATIONS, binding)}
  </binding>
  <service name="PostriderService">
    <port name="PostriderPort" binding="tns:PostriderBinding"><soap:address location="${location}"/></port>
  </service>
</definitions>
`;
