// What the tests of the Chinese protocols' codecs share.
import { protocolOf } from '../../core/carriers/line';
import { partsOf, settingsOf } from './helpers';

export const codec = (protocol: string, settings: object = {}) =>
  protocolOf(settingsOf({ protocol, account: '901234', ...settings }));
export const at = (instant: string) => jest.spyOn(Date, 'now').mockReturnValue(Date.parse(instant));
export function first(protocol: ReturnType<typeof codec>, request: Buffer) {
  protocol.stamp(request, 1);
  return request;
}

const part = { ...partsOf('电费', { priority: 'high' })[0]!, concat: { reference: 7, total: 2, number: 1 } };
export const CONTENT = '050003070201 75358d39';
export const EXPIRY = '271120203325032+';
export const submitIn = (name: string, settings: object = {}) => {
  at('2027-11-20T20:32:25+08:00');
  return codec(name, { serviceId: 'BILL', ...settings }).submit(part);
};

export const OUTER = '0102030405060708';
