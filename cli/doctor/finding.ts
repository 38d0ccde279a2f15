export interface Finding {
  check: string;
  level: 'ok' | 'warning' | 'failure';
  found: string;
  /** What to do about a warning or a failure. */
  advice?: string;
}

export const ok = (check: string, found: string): Finding => ({ check, level: 'ok', found });

export const warning = (check: string, found: string, advice: string): Finding => ({
  check,
  level: 'warning',
  found,
  advice,
});

export const failure = (check: string, found: string, advice: string): Finding => ({
  check,
  level: 'failure',
  found,
  advice,
});

export const gigabytes = (bytes: number): string => `${(bytes / 1e9).toFixed(1)} GB`;
