import { format, getFormatFromId, getFormatInfo, isValidFormat } from 'numfmt';
import type { Archive } from './archive';
import { visit } from './xml';

const YEAR_MONTH = 'yyyy"年"m"月"';
const MONTH_DAY = 'm"月"d"日"';
const LONG_DATE = 'yyyy"年"m"月"d"日"';
const ids = (pattern: string, ...all: number[]): [number, string][] => all.map((id) => [id, pattern]);

/** A file gives only the id of these, and each country's Excel shows them its own way. This is China's. */
const CHINESE_FORMATS = new Map([
  ...ids('"¥"#,##0;"¥"-#,##0', 5, 6),
  ...ids('"¥"#,##0.00;"¥"-#,##0.00', 7, 8),
  ...ids('yyyy/m/d', 14),
  ...ids('yyyy/m/d h:mm', 22),
  ...ids(YEAR_MONTH, 27, 36, 50, 52, 57),
  ...ids(MONTH_DAY, 28, 29, 51, 53, 54, 58),
  ...ids('m-d-yy', 30),
  ...ids(LONG_DATE, 31),
  ...ids('h"时"mm"分"', 32),
  ...ids('h"时"mm"分"ss"秒"', 33),
  ...ids('[$-804]AM/PMh"时"mm"分"', 34, 55),
  ...ids('[$-804]AM/PMh"时"mm"分"ss"秒"', 35, 56),
  ...ids('#,##0;-#,##0;"-"', 41),
  ...ids('"¥"#,##0;"¥"-#,##0;"¥-"', 42),
  ...ids('#,##0.00;-#,##0.00;"-"', 43),
  ...ids('"¥"#,##0.00;"¥"-#,##0.00;"¥-"', 44),
]);

const DAYS_FROM_1900_TO_1904 = 1462;
/** Excel keeps 15 digits of a number, and turns the rest into zeros. */
const FIRST_INEXACT = 1e15;
const MAX_PATTERN_CHARACTERS = 255;
const MAX_REMEMBERED = 20_000;
const UNSHOWABLE = '########';

type Show = (value: number) => string;

/** A narrow column shows 8.6139E+12 for a number that is all there. */
const general: Show = (value) => (Number.isInteger(value) ? String(value) : format('General', value));

function showFor(written: string, date1904: boolean): Show {
  const pattern = written
    .replace(/^\[\$-(F800|x-sysdate)\].*/i, LONG_DATE)
    .replace(/^\[\$-(F400|x-systime)\].*/i, 'h:mm:ss')
    .replace(/^(?!.*\[\$-)(?=.*(aaa|上午\/下午))/, '[$-804]')
    .replace('上午/下午', 'AM/PM');
  if (/^(general|@|)$/i.test(pattern)) return general;
  if (pattern.length > MAX_PATTERN_CHARACTERS || !isValidFormat(pattern)) return () => UNSHOWABLE;
  const { isDate, type } = getFormatInfo(pattern);
  const shift = isDate && date1904 && type !== 'time' ? DAYS_FROM_1900_TO_1904 : 0;
  const options = {
    throws: false,
    invalid: UNSHOWABLE,
    overflow: UNSHOWABLE,
    dateErrorNumber: false,
    dateSpanLarge: false,
    nbsp: false,
  };
  return (value) => {
    const shown = format(pattern, value + shift, options);
    // Digits that the format merely hides are given. If it hides none, the cell may be a ruined number read from CSV.
    return type === 'scientific' && Number.isInteger(value) && Number(shown) !== value ? String(value) : shown;
  };
}

/** Shows numbers as their cells' formats do. */
export class Styles {
  private readonly custom = new Map<number, string>();
  private readonly formatIds: number[] = [];
  private readonly shows = new Map<number, Show>();
  /** Dates and amounts repeat, and formatting is the dearest step of a cell. */
  private readonly remembered = new Map<string, string>();

  constructor(readonly date1904: boolean) {}

  async load(archive: Archive, path: string): Promise<void> {
    let list = '';
    await visit(archive, path, {
      open: (name, { numFmtId = '0', formatCode = '' }) => {
        if (name === 'numFmts' || name === 'cellXfs') list = name;
        else if (list === 'numFmts' && name === 'numFmt') this.custom.set(Number(numFmtId), formatCode);
        else if (list === 'cellXfs' && name === 'xf') this.formatIds.push(Number(numFmtId));
      },
      close(name) {
        if (name === list) list = '';
      },
    });
  }

  show(value: number, style: number): string {
    if (!Number.isFinite(value)) return UNSHOWABLE;
    if (Math.abs(value) >= FIRST_INEXACT) return format('0.#####E+00', value).replace('.E', 'E');
    const id = this.formatIds[style] ?? 0;
    let show = this.shows.get(id);
    if (!show) {
      const pattern = this.custom.get(id) ?? CHINESE_FORMATS.get(id) ?? getFormatFromId(id);
      this.shows.set(id, (show = showFor(pattern || '', this.date1904)));
    }
    if (show === general && Number.isInteger(value)) return show(value);
    const key = `${id} ${value}`;
    let shown = this.remembered.get(key);
    if (shown === undefined) {
      shown = show(value);
      if (this.remembered.size < MAX_REMEMBERED) this.remembered.set(key, shown);
    }
    return shown;
  }

  /** A date that the file writes in ISO 8601 instead of as a count of days. */
  showDate(written: string, style: number): string {
    const dated = written.includes('-') ? written : `1899-12-30T${written.replace(/^T/, '')}`;
    const ms = Date.parse(dated.includes('T') ? dated.replace(/Z?$/, 'Z') : dated) - Date.UTC(1899, 11, 30);
    if (!this.formatIds[style]) return written;
    return this.show(ms / 86_400_000 - (this.date1904 && dated === written ? DAYS_FROM_1900_TO_1904 : 0), style);
  }
}
