// Reads a customer's text as a keyword and its arguments.
import { optsOut } from './opt-out';
import { takesAccount, type Keyword } from './settings';

/** No setting can take these away. No rule's name begins with an underscore. */
export const BUILT_IN = {
  _stop: ['TD', 'R', '退订', '退訂', 'STOP'],
  _start: ['HF', '恢复', 'START'],
};

export type Command =
  | { name: keyof typeof BUILT_IN; rule?: undefined }
  | { name: string; rule: Keyword; account: string | undefined; values: Map<string, string> };

/** What people put between a keyword and its arguments, once full-width forms are narrowed. */
const GAP = /[\s#+*,:;、]+/;
const LEADING = /^[\s\p{P}+]+/u;
/** Tried only from the start of a run, so that a long run is passed once. */
const TRAILING = /(?<![\s\p{P}~])[\s\p{P}~]+$/u;

const narrowed = (text: string): string => text.normalize('NFKC').replace(/\p{Cf}/gu, '');

/** The same for two words that no text could tell apart. */
export const wordKey = (word: string): string => narrowed(word).replaceAll(' ', '').toUpperCase();

/** A Latin word must not run on into a longer one, nor a number into a longer number. */
function patternOf(word: string): RegExp {
  // Not from its key: in capitals ß is SS, which no ß matches. Narrowing can give marks, as ⑴ gives (1).
  const letters = narrowed(word).replaceAll(' ', '');
  const end = /[a-z]$/i.test(letters) ? '(?![a-z])' : /\d$/.test(letters) ? '(?!\\d)' : '';
  const escaped = [...letters].map((letter) => letter.replace(/[?().]/, '\\$&'));
  return new RegExp(`^[\\s\\p{P}]*?${escaped.join('\\s*')}${end}`, 'iu');
}

/** Undefined if there is more than the rule takes. */
function readArguments(name: string, rule: Keyword, text: string): Command | undefined {
  const names = [...(takesAccount(rule) ? ['account'] : []), ...rule.arguments];
  const values = new Map<string, string>();
  let rest = text;
  for (const [place, argument] of names.entries()) {
    const gap = place < names.length - 1 ? GAP.exec(rest) : null;
    if (rest) values.set(argument, rest.slice(0, gap?.index));
    rest = gap ? rest.slice(gap.index + gap[0].length) : '';
  }
  const account = values.get('account');
  values.delete('account');
  return rest ? undefined : { name, rule, account, values };
}

export class Keywords {
  /** The longest word first, so that 电费账单 is not read as 电费 with an argument. */
  readonly #words: { key: string; pattern: RegExp; name: string; rule?: Keyword }[];
  /** What help lists. */
  readonly menu: string;

  constructor(rules: Map<string, Keyword>) {
    const builtIn = Object.entries(BUILT_IN).flatMap(([name, words]) => words.map((word) => ({ word, name })));
    const set = [...rules].flatMap(([name, rule]) => rule.words.map((word) => ({ word, name, rule })));
    this.#words = [...builtIn, ...set]
      .map(({ word, ...named }) => ({ key: wordKey(word), pattern: patternOf(word), ...named }))
      .sort((a, b) => b.key.length - a.key.length);
    const listed = [...rules.values()].flatMap(({ words, description }) =>
      description ? `${words[0]} ${description}` : [],
    );
    this.menu = [...listed, 'TD 退订'].join('；');
  }

  /** Of a text that lacks a part, only an opt-out is believed. */
  read({ text, incomplete }: { text: string; incomplete: boolean }): Command | undefined {
    const narrow = narrowed(text);
    for (const { key, pattern, name, rule } of this.#words) {
      const found = incomplete && name !== '_stop' ? null : pattern.exec(narrow);
      if (!found) continue;
      const rest = narrow.slice(found[0].length).replace(LEADING, '').replace(TRAILING, '');
      const command = rule && readArguments(name, rule, rest);
      if (command) return command;
      // "恢复供电了吗" does not opt in.
      if (name === '_start' && !rest) return { name };
      // "退订账单" and "STOP please" opt out, and "R u there" does not. After a gap, a "不要" may be missing.
      const begins = (key !== 'R' || !rest) && !(incomplete && text.startsWith('…'));
      if (name === '_stop' && optsOut(narrow, { begins, incomplete })) return { name };
    }
    return optsOut(narrow, { begins: false, incomplete }) ? { name: '_stop' } : undefined;
  }
}

export const changesConsent = (command: Command | undefined): boolean =>
  command !== undefined && (!command.rule || command.rule.category !== undefined);

/** Those of a number's bound accounts that a text means: the one that it names, or else all. */
export const accountsMeant = (named: string | undefined, bound: string[]): string[] =>
  named === undefined ? bound : bound.filter((account) => wordKey(account) === wordKey(named));
