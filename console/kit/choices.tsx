// Pickers for the names that the platform knows, and for periods.
import { DatePicker, Select, type DatePickerProps, type SelectProps } from 'antd';
import type { Dayjs } from 'dayjs';
import { api } from './api';
import { instantOf, wallClock } from './format';
import { CARRIERS, carrierText } from './tags';
import { common, defineTexts, language } from './texts';

const t = defineTexts({
  from: ['From', '开始时间'],
  until: ['Until', '结束时间'],
});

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

/** A picker's own "Today" and "Now" would be the browser's, and not the platform's. */
export function DayPicker(picker: DatePickerProps<Dayjs, false>) {
  return <DatePicker showNow={false} {...picker} />;
}

/** A minute on the platform's wall clock. Its value is an instant. */
export function InstantPicker({
  value,
  onChange,
  ...picker
}: Omit<DatePickerProps<Dayjs, false>, 'value' | 'onChange'> & { value?: string; onChange?: (at?: string) => void }) {
  return (
    <DayPicker
      showTime={{ format: 'HH:mm' }}
      format="YYYY-MM-DD HH:mm"
      needConfirm={false}
      style={{ width: '100%' }}
      value={value ? wallClock(value) : null}
      onChange={(wall) => onChange?.(wall ? instantOf(wall) : undefined)}
      {...picker}
    />
  );
}

interface Period {
  from?: string;
  until?: string;
}

const isInstant = (text?: string): text is string => !Number.isNaN(Date.parse(text ?? ''));

/** Whole days of the platform's calendar. `until` is the midnight after the last. */
export function DaysPicker({ from, until, onChange }: Period & { onChange: (period: Period) => void }) {
  return (
    <DatePicker.RangePicker
      className="days"
      allowEmpty
      placeholder={[t('from'), t('until')]}
      value={[isInstant(from) ? wallClock(from) : null, isInstant(until) ? wallClock(Date.parse(until) - 1) : null]}
      onChange={(days) =>
        onChange({
          from: days?.[0] ? instantOf(days[0].startOf('day')) : undefined,
          until: days?.[1] ? instantOf(days[1].startOf('day').add(1, 'day')) : undefined,
        })
      }
    />
  );
}
