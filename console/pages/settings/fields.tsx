// What a setting's form is made of, and how its values go back into the setting.
import { Input, InputNumber, Select, Switch, type FormRule } from 'antd';
import type { ReactElement } from 'react';
import { language, optionsOf, type Text } from '../../kit';

export type Values = Record<string, unknown>;

export interface Field {
  /** Its place in the API's body, such as `resend.every`. */
  name: string;
  label: string;
  control: ReactElement;
  hint?: string;
  required?: boolean;
  rules?: FormRule[];
  /** Takes a whole row. */
  wide?: boolean;
  /** Of a new setting. */
  initial?: unknown;
}

export interface Section {
  title?: string;
  /** Closed until it is asked for. */
  folded?: boolean;
  fields: Field[];
}

/** Most of a form's words are used once, so they stand beside their field. */
export const say = (...[english, chinese]: Text): string => (language === 'en' ? english : chinese);

export const field = (name: string, label: string, control: ReactElement, more?: Partial<Field>): Field => ({
  name,
  label,
  control,
  ...more,
});

export interface Option {
  value: string;
  label?: string;
}

// A placeholder shows what the platform takes when the field is left empty.
export const text = (usual?: string) => <Input placeholder={usual} autoComplete="off" />;
export const secret = (usual?: string) => <Input.Password placeholder={usual} autoComplete="new-password" />;
export const number = (usual?: number | string) => <InputNumber placeholder={usual?.toString()} className="fill" />;
export const toggle = <Switch />;
export const toggleOn = <Switch defaultChecked />;
export const oneOf = (options: Option[], usual?: string) => (
  <Select options={options} placeholder={usual} allowClear={!!usual} />
);
export const someOf = (options: Option[], usual?: string) => (
  <Select mode="multiple" options={options} placeholder={usual} />
);
export const SEPARATORS = [',', '，', '、', ' ', '\n'];
export const list = (usual?: string, offered: string[] = []) => (
  <Select
    mode="tags"
    options={optionsOf(offered)}
    placeholder={usual}
    tokenSeparators={SEPARATORS}
    notFoundContent={null}
  />
);

const read = (setting: Values, name: string): unknown =>
  name.split('.').reduce<unknown>((value, key) => (value as Values | undefined)?.[key], setting);

/** An object that loses its last field goes too, so that emptying a backup's host and port removes the backup. */
function write(setting: Values, [key = '', ...rest]: string[], value: unknown): Values {
  const inner = rest.length > 0 ? write((setting[key] ?? {}) as Values, rest, value) : value;
  const isGone = inner === undefined || (rest.length > 0 && Object.keys(inner as Values).length === 0);
  const { [key]: _old, ...others } = setting;
  return isGone ? others : { ...others, [key]: inner };
}

const isBlank = (value: unknown): boolean =>
  value == null || value === '' || (Array.isArray(value) && value.length === 0);

export const valuesOf = (fields: Field[], setting: Values | undefined): Values =>
  Object.fromEntries(fields.map(({ name, initial }) => [name, setting ? read(setting, name) : initial]));

/** A PUT replaces, so only what the user has changed is written, over the setting as it is stored now. */
export function withChanges(stored: Values, before: Values, after: Values): Values {
  return Object.entries(after)
    .filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(before[name]))
    .reduce((body, [name, value]) => write(body, name.split('.'), isBlank(value) ? undefined : value), stored);
}
