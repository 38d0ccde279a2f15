import { Form, Input } from 'antd';
import { Link } from 'react-router';
import { formatPhone } from './format';
import type { Loadable } from './states';
import { common, REQUIRED } from './texts';

/** A viewer's numbers are masked, and cannot be looked up. */
export const isMasked = (number: string): boolean => number.includes('*');

/** Leads to all that is known of a number, unless `to` names another page that takes `number`. */
export function NumberLink({ number, to = '/numbers' }: { number: string; to?: string }) {
  const shown = <span style={{ whiteSpace: 'nowrap' }}>{formatPhone(number)}</span>;
  return isMasked(number) ? (
    shown
  ) : (
    <Link to={`${to}${to.includes('?') ? '&' : '?'}number=${encodeURIComponent(number)}`}>{shown}</Link>
  );
}

export function NumberField({ number, hidden }: { number?: string; hidden?: boolean }) {
  return (
    <Form.Item name="number" label={common('number')} rules={REQUIRED} initialValue={number} hidden={hidden}>
      <Input type="tel" autoFocus autoComplete="off" />
    </Form.Item>
  );
}

/** A list of numbers with a `key` for each row. The number alone will not do, since masked ones can look alike. */
export function keyed<Row extends { number: string }>(query: Loadable<{ items: Row[]; nextCursor?: string }>) {
  const { data, error } = query;
  const items = data?.items.map((row, place) => ({ ...row, key: isMasked(row.number) ? place : row.number }));
  return { error, refetch: () => query.refetch(), data: items && { ...data, items } };
}
