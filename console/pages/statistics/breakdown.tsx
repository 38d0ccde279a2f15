import type { TableColumnsType } from 'antd';
import { Link } from 'react-router';
import {
  carrierText,
  common,
  formatCount,
  formatDuration,
  formatShare,
  PlainTable,
  queryString,
  statusText,
  useCategoryName,
  type Carrier,
  type DIMENSIONS,
  type Sums,
} from '../../kit';
import { GroupChart, groupColor } from './charts';
import type { Span } from './period';
import { t } from './texts';

interface Props {
  by: (typeof DIMENSIONS)[number];
  span: Span;
  filter: object;
  /** One for each group, and one for each group and step. */
  totals: Sums[];
  steps: Sums[];
}

export function Breakdown({ by, span, filter, totals, steps }: Props) {
  const categoryName = useCategoryName();
  const rows = totals.toSorted((one, other) => other.messages - one.messages);
  const all = rows.reduce((sum, { messages }) => sum + messages, 0);
  const nameOf = ({ [by]: name }: Sums): string =>
    !name
      ? t('unknown')
      : by === 'category'
        ? categoryName(name)
        : by === 'carrier'
          ? carrierText(name as Carrier)
          : name;
  const linked = (row: Sums, text: string, status?: string) =>
    row[by] ? <Link to={`/messages?${queryString({ ...filter, [by]: row[by], status })}`}>{text}</Link> : text;
  const figure = (
    title: string,
    amount: (row: Sums) => number | null,
    show = (value: number, _row: Sums): React.ReactNode => formatCount(value),
  ): TableColumnsType<Sums>[number] => ({
    title,
    key: title,
    align: 'right',
    sorter: (one, other) => (amount(one) ?? 0) - (amount(other) ?? 0),
    render: (_, row) => (amount(row) === null ? '–' : show(amount(row)!, row)),
  });
  const columns: TableColumnsType<Sums> = [
    {
      title: common(by),
      render: (_, row) => (
        <>
          <i className="swatch" style={{ background: groupColor(rows.indexOf(row)) }} />
          {linked(row, nameOf(row))}
        </>
      ),
    },
    figure(t('messages'), (row) => row.messages),
    figure(t('share'), (row) => row.messages / all, formatShare),
    figure(statusText('delivered'), (row) => row.byStatus.delivered),
    figure(
      statusText('failed'),
      (row) => row.byStatus.failed,
      (count, row) => (count ? linked(row, formatCount(count), 'failed') : 0),
    ),
    figure(t('deliveryRate'), (row) => row.deliveryRate, formatShare),
    figure(t('resends'), (row) => row.resends),
    figure(t('parts'), (row) => row.parts),
    figure(t('time'), (row) => row.meanDeliveryMs, formatDuration),
  ];
  return (
    <>
      <div className="padded">
        <GroupChart
          span={span}
          rows={steps}
          groups={rows.map((row) => ({ name: nameOf(row), has: (other) => other[by] === row[by] }))}
        />
      </div>
      <PlainTable dataSource={rows} columns={columns} rowKey={(row) => row[by] ?? ''} showSorterTooltip={false} />
    </>
  );
}
