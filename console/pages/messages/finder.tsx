import { SearchOutlined } from '@ant-design/icons';
import { Button, Card, Input, Select, Space, Tag } from 'antd';
import { useEffect, useState } from 'react';
import { api, common, DaysPicker, DimensionFilters, reasonText, refresh, STATUSES, statusText } from '../../kit';
import { KEYS, NAMES, useMessageFilters, type MessageFilters } from './filter';
import { t } from './texts';

const without = (names: readonly string[]): MessageFilters =>
  Object.fromEntries(names.map((name) => [name, undefined]));

export function CampaignName({ id }: { id: string }) {
  return api.useQuery('get', '/v1/campaigns/{id}', { params: { path: { id } } }).data?.name ?? id;
}

function KeyField() {
  const [filters, setFilters] = useMessageFilters();
  const given = KEYS.find((name) => filters[name]);
  const [key, setKey] = useState(given ?? 'to');
  const sought = (given && filters[given]) ?? '';
  const [text, setText] = useState(sought);
  // The address also changes by a link, or the back button.
  useEffect(() => {
    if (given) setKey(given);
    setText(sought);
  }, [given, sought]);
  function search(event: React.SyntheticEvent): void {
    event.preventDefault();
    if (text.trim() === (filters[key] ?? '') && key === (given ?? key)) void refresh();
    else setFilters({ ...without(KEYS), [key]: text.trim() });
  }
  return (
    <form role="search" className="finder" onSubmit={search}>
      <Space.Compact>
        <Select
          aria-label={t('findBy')}
          value={key}
          onChange={setKey}
          style={{ flex: '0 0 120px' }}
          options={KEYS.map((value) => ({ value, label: t(value) }))}
        />
        <Input
          aria-label={t('find')}
          allowClear
          placeholder={t(`${key}Hint`)}
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
      </Space.Compact>
      <Button htmlType="submit" icon={<SearchOutlined aria-hidden />}>
        {common('search')}
      </Button>
      {Object.keys(filters).length > 0 && (
        <Button type="text" onClick={() => setFilters(without(NAMES))}>
          {common('clear')}
        </Button>
      )}
    </form>
  );
}

export function Finder() {
  const [filters, setFilters] = useMessageFilters();
  const { status, reason, campaign, from, until } = filters;
  return (
    <Card>
      <div className="stack" style={{ gap: 8 }}>
        <KeyField />
        <div className="filters">
          <Select
            mode="multiple"
            allowClear
            maxTagCount={2}
            showSearch={false}
            style={status ? { flexBasis: 240 } : undefined}
            aria-label={common('status')}
            placeholder={common('status')}
            value={status?.split(',') ?? []}
            onChange={(chosen) => setFilters({ status: chosen.join() })}
            options={STATUSES.map((value) => ({ value, label: statusText(value) }))}
          />
          <DimensionFilters filters={filters} onChange={setFilters} />
          <DaysPicker from={from} until={until} onChange={setFilters} />
        </div>
        {(campaign ?? reason) && (
          <div className="row">
            {campaign && (
              <Tag closable onClose={() => setFilters({ campaign: undefined })}>
                {t('campaign')} · <CampaignName id={campaign} />
              </Tag>
            )}
            {reason && (
              <Tag closable onClose={() => setFilters({ reason: undefined })}>
                {reason
                  .split(',')
                  .map((one) => reasonText(one))
                  .join(' / ')}
              </Tag>
            )}
          </div>
        )}
      </div>
    </Card>
  );
}
