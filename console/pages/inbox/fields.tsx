// What the tabs about subscriptions and opt-outs share.
import { Form, Input, Select, type SelectProps } from 'antd';
import { api, common, NameSelect, optionsOf, SearchFilter, useCategoryName, useCursor, useFilters } from '../../kit';
import { t } from './texts';

/** The categories that an opt-out stops. */
export function useStoppable(): string[] {
  const categories = api.useQuery('get', '/v1/categories').data?.items ?? [];
  return categories
    .filter(({ kind, legallyRequired }) => kind !== 'notice' && !legallyRequired)
    .map(({ name }) => name);
}

export function StoppableSelect(select: SelectProps<string>) {
  return <Select options={optionsOf(useStoppable(), useCategoryName())} {...select} />;
}

export function EvidenceField() {
  return (
    <Form.Item name="evidence" label={t('evidence')}>
      <Input placeholder={t('evidenceHint')} autoComplete="off" />
    </Form.Item>
  );
}

export function useCustomerQuery() {
  const [filters] = useFilters(['number', 'account', 'category']);
  return { query: { ...filters, cursor: useCursor(), limit: 20 }, filtered: Object.keys(filters).length > 0 };
}

export function CustomerFilters() {
  const [{ category }, setFilters] = useFilters(['category']);
  return (
    <>
      <SearchFilter name="number" label={common('number')} width={170} />
      <SearchFilter name="account" label={t('account')} width={150} />
      <NameSelect
        of="category"
        allowClear
        style={{ minWidth: 150 }}
        aria-label={common('category')}
        placeholder={common('category')}
        value={category}
        onChange={(chosen) => setFilters({ category: chosen })}
      />
    </>
  );
}
