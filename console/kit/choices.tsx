// Pickers for the names that the platform knows.
import { Select, type SelectProps } from 'antd';
import { api } from './api';
import { CARRIERS, carrierText } from './tags';
import { common, language } from './texts';

const SELDOM = { staleTime: 60_000 };

/** The stock categories are described as "故障停电 Fault outage". Any other goes by its name. */
export function useCategoryName(): (name: string) => string {
  const { data } = api.useQuery('get', '/v1/categories', {}, SELDOM);
  return (name) => {
    const description = data?.items.find((category) => category.name === name)?.description ?? '';
    return /^(\p{sc=Han}+) ([ -~]+)$/u.exec(description)?.[language === 'en' ? 2 : 1] ?? name;
  };
}

const LISTS = {
  category: '/v1/categories',
  channel: '/v1/channels',
  client: '/v1/clients',
  source: '/v1/sources',
  template: '/v1/templates',
} as const;

export function NameSelect({ of, ...select }: SelectProps<string> & { of: keyof typeof LISTS }) {
  const { data } = api.useQuery('get', LISTS[of], {}, SELDOM);
  const categoryName = useCategoryName();
  const options = data?.items.map(({ name }) => ({
    value: name,
    label: of === 'category' ? categoryName(name) : name,
  }));
  return (
    <Select
      showSearch={{ optionFilterProp: ['label', 'value'] }}
      popupMatchSelectWidth={false}
      options={options}
      {...select}
    />
  );
}

export const DIMENSIONS = ['category', 'channel', 'carrier', 'client'] as const;
type Dimensions = Partial<Record<(typeof DIMENSIONS)[number], string>>;

/** The filters that messages and statistics share. */
export function DimensionFilters({
  filters,
  onChange,
}: {
  filters: Dimensions;
  onChange: (changes: Dimensions) => void;
}) {
  return DIMENSIONS.map((of) => {
    const select = {
      allowClear: true,
      placeholder: common(of),
      'aria-label': common(of),
      value: filters[of],
      onChange: (value?: string) => onChange({ [of]: value }),
    };
    return of === 'carrier' ? (
      <Select
        key={of}
        options={CARRIERS.map((value) => ({ value, label: carrierText(value) }))}
        popupMatchSelectWidth={false}
        {...select}
      />
    ) : (
      <NameSelect key={of} of={of} {...select} />
    );
  });
}
