import { isMet, type Figure } from './scenario';

const DECIMALS: Record<Figure['unit'], number> = { '/s': 0, MB: 0, '': 0, ms: 1, '%': 1, x: 2 };

function amount(value: number, unit: Figure['unit'], decimals = DECIMALS[unit]): string {
  const digits = value.toLocaleString('en', { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
  return unit === 'ms' || unit === 'MB' ? `${digits} ${unit}` : digits + unit;
}

function targetOf({ target, unit }: Figure): string {
  if (!target) return '';
  if ('atLeast' in target) return `at least ${amount(target.atLeast, unit, 0)}`;
  return 'atMost' in target ? `at most ${amount(target.atMost, unit, 0)}` : `under ${amount(target.under, unit, 0)}`;
}

function rowOf(figure: Figure): string[] {
  const { name, value, unit, kannel, note = '' } = figure;
  const met = isMet(figure);
  return [
    name,
    value === undefined ? 'not measured' : amount(value, unit),
    kannel === undefined ? '' : amount(kannel, unit),
    targetOf(figure),
    met === undefined ? '' : met ? 'met' : 'MISSED',
    note,
  ];
}

export function tableOf(figures: Figure[]): string {
  const hasKannel = figures.some(({ kannel }) => kannel !== undefined);
  const rows = [['', 'Postrider', hasKannel ? 'Kannel' : '', 'Target', '', ''], ...figures.map(rowOf)];
  const pad = (cell: string, column: number): string => {
    const width = Math.max(...rows.map((row) => row[column]?.length ?? 0));
    return column === 1 || column === 2 ? cell.padStart(width) : cell.padEnd(width);
  };
  return rows.map((row) => `  ${row.map(pad).join('  ')}`.trimEnd()).join('\n');
}
