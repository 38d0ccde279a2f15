// Form controls for the API's own kinds of value.
import { Input, InputNumber, Select, Space, Switch } from 'antd';
import { useState } from 'react';
import { field, list, say, SEPARATORS, type Field, type Option } from './fields';

interface Control<Value> {
  id?: string;
  value?: Value;
  onChange?: (value: Value | undefined) => void;
}

const UNITS = [
  { value: 'ms', label: say('ms', '毫秒') },
  { value: 's', label: say('s', '秒') },
  { value: 'm', label: say('min', '分钟') },
  { value: 'h', label: say('h', '小时') },
  { value: 'd', label: say('days', '天') },
];

const split = (duration = ''): (string | undefined)[] => /^(.*?)([a-z]+)$/.exec(duration)?.slice(1) ?? [];

export function durationText(duration: string): string {
  const [amount, unit] = split(duration);
  return `${amount} ${UNITS.find(({ value }) => value === unit)?.label}`;
}

/** `usual` is what the platform takes when it is left empty. */
export function Duration({ id, value, onChange, usual }: Control<string> & { usual?: string }) {
  const [amount, given] = split(value);
  const [unit, setUnit] = useState(given ?? split(usual)[1] ?? 'h');
  return (
    <Space.Compact block>
      <InputNumber
        id={id}
        className="fill"
        min={0}
        value={amount === undefined ? null : Number(amount)}
        placeholder={usual?.endsWith(unit) ? split(usual)[0] : undefined}
        onChange={(next) => onChange?.(next === null ? undefined : `${next}${unit}`)}
      />
      <Select
        className="unit"
        aria-label={say('Unit', '单位')}
        options={UNITS}
        value={unit}
        onChange={(next) => {
          setUnit(next);
          if (amount) onChange?.(`${amount}${next}`);
        }}
      />
    </Space.Compact>
  );
}

export const ALL_DAY = '00:00-24:00';

export function hoursField(name: string, label: string, usual: string, hint?: string): Field {
  const message = say('Write a range as 09:00-21:00', '时段格式应为 09:00-21:00');
  return field(name, label, list(usual, [ALL_DAY, '08:00-21:00', '09:00-21:00', '21:00-08:00']), {
    hint,
    rules: [{ type: 'array', defaultField: { pattern: /^\d\d:\d\d-\d\d:\d\d$/, message } }],
  });
}

/** A table from codes to meanings, shown as the codes of each meaning. */
export function Codes({
  id,
  value = {},
  onChange,
  meanings,
}: Control<Record<string, string>> & { meanings: Option[] }) {
  const pairs = Object.entries(value);
  function change(meaning: string, codes: string[]): void {
    const others = pairs.filter(([code, its]) => its !== meaning && !codes.includes(code));
    onChange?.(Object.fromEntries([...others, ...codes.map((code) => [code, meaning] as const)]));
  }
  return (
    <div id={id} className="codes">
      {meanings.map(({ value: meaning, label }) => (
        <label key={meaning}>
          <span>{label}</span>
          <Select
            mode="tags"
            open={false}
            suffixIcon={null}
            tokenSeparators={SEPARATORS}
            value={pairs.filter(([, its]) => its === meaning).map(([code]) => code)}
            onChange={(codes) => change(meaning, codes)}
          />
        </label>
      ))}
    </div>
  );
}

export function Tls({ id, value, onChange }: Control<boolean | { ca?: string; serverName?: string }>) {
  const details = typeof value === 'object' ? value : {};
  const input = (key: 'ca' | 'serverName', label: string) => ({
    'aria-label': label,
    placeholder: label,
    value: details[key],
    onChange: ({ target }: { target: { value: string } }) =>
      onChange?.({ ...details, [key]: target.value || undefined }),
  });
  return (
    <div className="row">
      <Switch id={id} checked={!!value} onChange={(on) => onChange?.(on)} />
      {value && (
        <>
          <Input
            {...input('serverName', say("The certificate's name, if not the host", '证书域名（与主机不同时填写）'))}
          />
          <Input.TextArea rows={3} {...input('ca', say('A private authority, in PEM', '私有 CA 证书（PEM）'))} />
        </>
      )}
    </div>
  );
}
