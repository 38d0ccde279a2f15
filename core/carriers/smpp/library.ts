// The only file that touches the `smpp` package, which has no types of its own.
import { createRequire } from 'node:module';

export type Command =
  | `bind_${'transceiver' | 'transmitter' | 'receiver'}${'' | '_resp'}`
  | `${'submit_sm' | 'deliver_sm' | 'data_sm' | 'enquire_link' | 'unbind'}${'' | '_resp'}`
  | 'alert_notification'
  | 'generic_nack';

type FieldType = 'int8' | 'int16' | 'cstring' | 'buffer';

interface Library {
  PDU: new (command: Command, fields: object) => { toBuffer(): Buffer };
  types: Record<FieldType, object>;
  commands: Record<Command, { id: number; params?: Record<string, { type: object }> }>;
  tlvs: Record<string, { id: number; type: object }>;
  errors: Record<string, number>;
  consts: {
    TON: Record<'UNKNOWN' | 'INTERNATIONAL' | 'ALPHANUMERIC', number>;
    NPI: Record<'UNKNOWN' | 'ISDN', number>;
    ENCODING: Record<'SMSC_DEFAULT' | 'ASCII' | 'LATIN1' | 'UCS2', number>;
    ESM_CLASS: Record<'MC_DELIVERY_RECEIPT' | 'UDH_INDICATOR', number>;
    REGISTERED_DELIVERY: Record<'FINAL', number>;
  };
}

const smpp = createRequire(__filename)('smpp') as Library;

export const { TON, NPI, ENCODING, ESM_CLASS, REGISTERED_DELIVERY } = smpp.consts;

export interface Field {
  name: string;
  type: FieldType;
}

export interface Layout {
  command: Command;
  id: number;
  /** The mandatory fields, in the order of the wire. */
  fields: Field[];
}

const FIELD_TYPES = new Map<object, FieldType>([
  [smpp.types.int8, 'int8'],
  [smpp.types.int16, 'int16'],
  [smpp.types.cstring, 'cstring'],
]);

/** A field of any type that we have no use for is plain bytes. */
const field = (name: string, type: object): Field => ({ name, type: FIELD_TYPES.get(type) ?? 'buffer' });

export const LAYOUTS = Object.fromEntries(
  Object.entries(smpp.commands).map(([command, { id, params = {} }]) => [
    command,
    { command, id, fields: Object.entries(params).map(([name, { type }]) => field(name, type)) },
  ]),
) as Record<Command, Layout>;

export const LAYOUTS_BY_ID = new Map(Object.values(LAYOUTS).map((layout) => [layout.id, layout]));

/** The optional parameters, by tag. */
export const TLVS = new Map(Object.entries(smpp.tlvs).map(([name, { id, type }]) => [id, field(name, type)]));

export function tlvTag(name: string): number {
  const tag = smpp.tlvs[name]?.id;
  if (tag === undefined) throw new Error(`SMPP has no optional parameter named ${name}`);
  return tag;
}

/** The value of a command_status, by its name in the specification less the ESME_R. */
export function status(name: string): number {
  const code = smpp.errors[`ESME_R${name}`];
  if (code === undefined) throw new Error(`SMPP has no status named ${name}`);
  return code;
}

export function statusName(code: number): string | undefined {
  return Object.keys(smpp.errors).find((name) => smpp.errors[name] === code);
}

/** The library's own encoder, for the PDUs that run a session. It is too slow for those that carry messages. */
export function sessionPdu(command: Command, fields: object = {}): Buffer {
  return new smpp.PDU(command, fields).toBuffer();
}
