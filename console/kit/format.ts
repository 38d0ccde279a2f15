import dayjs, { type Dayjs } from 'dayjs';
import 'dayjs/locale/zh-cn';
import timezone from 'dayjs/plugin/timezone';
import utc from 'dayjs/plugin/utc';
import { defineTexts, language } from './texts';

dayjs.extend(utc);
dayjs.extend(timezone);
dayjs.locale(language.toLowerCase());

const WALL = 'YYYY-MM-DD HH:mm:ss';

let zone = 'UTC';
let clock: Intl.DateTimeFormat;

/** The shell sets the platform's zone before any page is drawn. */
export function setZone(timeZone: string): void {
  zone = timeZone;
  // Swedish writes 2027-01-31 09:05:00.
  clock = new Intl.DateTimeFormat('sv-SE', { timeZone, dateStyle: 'short', timeStyle: 'medium' });
}

/** `2027-01-31 09:05:00`, in the platform's zone. */
export const formatTime = (at: string | number): string => clock.format(new Date(at));

/** For a date picker, which knows no zones: what the platform's wall clock shows at an instant. */
export const wallClock = (at: string | number = Date.now()): Dayjs => dayjs(formatTime(at));

/** From a date picker: the instant at which the platform's wall clock shows this. */
export const instantOf = (wall: Dayjs): string => dayjs.tz(wall.format(WALL), zone).format();

const counts = new Intl.NumberFormat(language, { maximumFractionDigits: 1 });
export const formatCount = (count: number): string => counts.format(count);

/** Rounded down, so that 100% means all. */
export const formatShare = (share: number | null | undefined): string =>
  share == null ? '–' : `${(Math.floor(share * 1000 + 1e-9) / 10).toFixed(1)}%`;

const unit = defineTexts({
  ms: ['{n} ms', '{n} 毫秒'],
  s: ['{n} s', '{n} 秒'],
  min: ['{n} min', '{n} 分钟'],
  h: ['{n} h', '{n} 小时'],
  d: ['{n} days', '{n} 天'],
});

export function formatDuration(ms: number): string {
  const seconds = ms / 1000;
  if (seconds < 1) return unit('ms', { n: Math.round(ms) });
  if (seconds < 90) return unit('s', { n: formatCount(seconds < 10 ? seconds : Math.round(seconds)) });
  if (seconds < 90 * 60) return unit('min', { n: Math.round(seconds / 60) });
  if (seconds < 48 * 3600) return unit('h', { n: formatCount(seconds / 3600) });
  return unit('d', { n: formatCount(seconds / 86_400) });
}

/** A mainland number as people write it, masked or not. Any other stays as it is. */
export const formatPhone = (number: string): string => number.replace(/^\+86(1..)(.{4})(.{4})$/, '$1 $2 $3');
