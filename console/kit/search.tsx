import { SearchOutlined } from '@ant-design/icons';
import { Input, Select, type SelectProps } from 'antd';
import { useState, type ReactNode } from 'react';
import { useFilters } from './filters';

interface SearchProps {
  name: string;
  label: string;
  width?: number | string;
  /** Other parts of the address, which a search drops. */
  resets?: string[];
}

/** A filter in the address that is typed, and applied with Enter. */
export function SearchFilter({ name, label, width = 200, resets = [] }: SearchProps) {
  const [{ [name]: value = '' }, setFilters] = useFilters([name]);
  const [typed, setTyped] = useState({ over: value, text: value });
  if (typed.over !== value) setTyped({ over: value, text: value });
  return (
    <Input
      role="searchbox"
      allowClear
      style={{ width }}
      enterKeyHint="search"
      prefix={<SearchOutlined aria-hidden className="muted" />}
      aria-label={label}
      placeholder={label}
      value={typed.text}
      onChange={({ target }) => {
        setTyped({ over: value, text: target.value });
        if (value && !target.value) setFilters({ [name]: undefined });
      }}
      onPressEnter={() =>
        setFilters({ ...Object.fromEntries(resets.map((other) => [other, ''])), [name]: typed.text.trim() })
      }
    />
  );
}

/** A filter in the address that is chosen. */
export function SelectFilter({ name, label, ...select }: SelectProps<string> & { name: string; label: string }) {
  const [{ [name]: value }, setFilters] = useFilters([name]);
  return (
    <Select
      allowClear
      popupMatchSelectWidth={false}
      style={{ minWidth: 130 }}
      aria-label={label}
      placeholder={label}
      value={value}
      onChange={(chosen) => setFilters({ [name]: chosen })}
      {...select}
    />
  );
}

export const optionsOf = <Value extends string>(values: readonly Value[], text: (value: Value) => string = String) =>
  values.map((value) => ({ value, label: text(value) }));

/** Filters and buttons, over a table in a flush card. */
export function Toolbar({ actions, children }: { actions?: ReactNode; children?: ReactNode }) {
  return (
    <div className="toolbar">
      <div className="row">{children}</div>
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}
