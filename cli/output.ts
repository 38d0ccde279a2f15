import { createWriteStream } from 'node:fs';
import type { Writable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';

/** Prints data for a program, or else its description for a person. */
export function print<T>(options: { json?: boolean }, data: T, describe: (data: T) => string): void {
  console.log(options.json ? JSON.stringify(data, null, 2) : describe(data));
}

/** Texts, lists and jobs' errors are someone else's, and control characters in them would act on the terminal. */
export const plain = (text: string): string => stripVTControlCharacters(text).replace(/\p{Cc}+/gu, ' ');

export const figure = (count: number): string => Math.round(count).toLocaleString('en');

export const counted = (count: number, thing: string): string => `${figure(count)} ${thing}${count === 1 ? '' : 's'}`;

export const bar = (share: number, cells: number): string => '█'.repeat(Math.floor(share * cells)).padEnd(cells, '░');

/** A line for each label that has a value. */
export const labelled = (rows: [label: string, value: string | 0 | undefined][], width: number): string[] =>
  rows.flatMap(([label, value]) => (value ? `  ${label.padEnd(width)}${plain(value)}` : []));

/** Where a download goes. It holds customers' numbers, so a new file is its owner's alone. */
export const outputTo = (file: string | undefined): Writable =>
  file ? createWriteStream(file, { mode: 0o600 }) : process.stdout;
