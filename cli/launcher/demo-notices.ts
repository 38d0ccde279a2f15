// The made-up customers of the demo, and what a utility would text them.
import { randomInt } from 'node:crypto';
import type { Rules } from '../../core/domain/rules';

/** Roughly in the carriers' shares. */
const PREFIXES = ['139', '186', '189', '138', '135', '156', '150', '133', '188', '131', '159', '177', '136', '192'];
const PLACES = ['滨江小区', '历下区文化东路', '槐荫区经十路', '天桥区北园街道', '长清大学城'];

export const pick = <Value>(values: readonly Value[]): Value => values[randomInt(values.length)] as Value;
export const yuan = (): string => (randomInt(2000, 36_000) / 100).toFixed(2);

export interface Customer {
  to: string;
  account: string;
}

/** Their numbers go on with 55, which tells them from any that a visitor is asked to try. */
export const customer = (serial: number): Customer => ({
  to: `+86${PREFIXES[serial % PREFIXES.length]}55${String(serial).padStart(6, '0')}`,
  account: String(3_710_000_000 + serial),
});

/** What is wrong with a made-up customer's handset this time, if anything. A few are never reached. */
export function troubleOf(number: string): 'vacant' | 'suspended' | 'handset_off' | undefined {
  const [, serial] = /^\+?86\d{3}55(\d{6})$/.exec(number) ?? [];
  if (!serial) return undefined;
  if (Number(serial) % 211 === 1) return 'vacant';
  if (Number(serial) % 149 === 2) return 'suspended';
  // The first hundred get the sample campaign, which one resend would keep running for half an hour.
  const isUnlucky = Number(serial) >= 100 && Math.random() < 0.015;
  return Number(serial) % 97 === 3 || isUnlucky ? 'handset_off' : undefined;
}

type Kind = [category: string, client: string, weight: number, text: (account: string) => string];

const KINDS: Kind[] = [
  ['bill', 'billing', 10, (account) => `尊敬的客户，户号${account}上月用电${randomInt(60, 600)}度，电费${yuan()}元。`],
  ['payment-received', 'payments', 7, (account) => `户号${account}已成功缴纳电费${yuan()}元，感谢您的支持。`],
  ['direct-debit', 'payments', 3, (account) => `户号${account}已通过银行代扣电费${yuan()}元。`],
  ['prepaid-balance', 'billing', 4, (account) => `户号${account}的电费余额为${randomInt(3, 20)}元，请及时充值。`],
  ['arrears', 'billing', 3, (account) => `户号${account}尚有电费${yuan()}元未缴，请于本月25日前缴清。`],
  ['fault-outage', 'outages', 1, () => `${pick(PLACES)}因线路故障停电，正在抢修，预计${randomInt(2, 5)}小时内恢复。`],
  ['power-restored', 'outages', 1, () => `${pick(PLACES)}已恢复供电。如家中仍无电，请拨打95598。`],
];

/** The business systems that send them, as settings. */
export const CLIENTS = Object.fromEntries(
  KINDS.map(([, name]) => [
    name,
    {
      categories: KINDS.filter(([, client]) => client === name).map(([category]) => category),
      description: 'Sample data',
    },
  ]),
);

export type Notice = Customer & { category: string; client: string; text: string };

/** Makes notices of the categories that are open at an instant, if any is. */
export function noticesAt(rules: Rules, at: number, customers = 20_000): (() => Notice) | undefined {
  const open = KINDS.filter(([category]) => rules.categories.get(category)?.calendar.isOpen(at));
  const weighted = open.flatMap((kind) => Array<Kind>(kind[2]).fill(kind));
  if (open.length === 0) return undefined;
  return () => {
    const [category, client, , text] = pick(weighted);
    const one = customer(randomInt(customers));
    return { ...one, category, client, text: text(one.account) };
  };
}
