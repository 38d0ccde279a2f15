import { DatePicker, type DatePickerProps } from 'antd';
import type { Dayjs } from 'dayjs';
import { instantOf, wallClock } from './format';
import { defineTexts } from './texts';

const t = defineTexts({
  from: ['From', '开始时间'],
  until: ['Until', '结束时间'],
});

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
