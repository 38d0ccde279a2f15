// Finds the words that answer a text. Nothing here writes to our database, so any process can do it, and do it again.
import { z } from 'zod';
import { DOUBTED } from '../../domain/inbound/doubt';
import { accountsMeant, type Command } from '../../domain/inbound/keywords';
import type { Answer, InboundMessage } from '../../domain/inbound/message';
import { inboundRulesOf, takesAccount, type InboundRules, type Keyword } from '../../domain/inbound/settings';
import { textSchema } from '../../domain/names';
import { checked, Refusal } from '../../domain/refusal';
import type { Rules } from '../../domain/rules';
import { paramOf, Wording } from '../../domain/template';
import { MAX_TEXT_LENGTH } from '../../domain/text';
import { secretKey } from '../../store/settings';
import { readBoundAccounts } from '../../store/subscriptions';
import type { Core } from '../core';
import { post } from '../http-caller';
import type { Sources } from '../sources';

type Values = Map<string, string>;
type Row = Record<string, string | null>;

const MAX_LISTED_ACCOUNTS = 10;
/** PostgreSQL's codes for a value that is no number or date, or is out of range. */
const BAD_VALUE = ['22P02', '22003', '22007', '22008'];
const forwardedSchema = z.object({ text: textSchema(MAX_TEXT_LENGTH).nullable() });

function fill(wording: Wording, valueOf: (name: string) => string | undefined): string {
  const text = wording.fill(valueOf);
  if (typeof text !== 'string') throw Refusal.of(`The blank ${text.variable}`, text.fault);
  return text;
}

/** One of the texts that all rules share, with the value of its one blank. */
export const stockText = (rules: Rules, name: keyof InboundRules['texts'], value?: string): string =>
  fill(new Wording(inboundRulesOf(rules.settings).texts[name]), () => value);

function wordingOf({ text, template: reference }: Keyword, rules: Rules): Wording {
  if (reference === undefined) return new Wording(text ?? '');
  const { requireTemplate } = rules.categoryOf(inboundRulesOf(rules.settings));
  const template = rules.templates.forSending(reference, requireTemplate);
  if (template instanceof Refusal) throw template;
  return template.wording;
}

/** The first row, with each value spelt by the server, so that 12.50 keeps its zero and a date its day. */
async function query(sources: Sources, rule: Keyword, values: Values, signal: AbortSignal): Promise<Row | undefined> {
  const wording = new Wording((rule.sql ?? '').trimEnd().replace(/;$/, ''));
  const select = wording.withBlanks((name) => `$${wording.variables.indexOf(name) + 1}`);
  const [found] = await sources.read<{ row: Row }>(
    rule.source ?? '',
    signal,
    `SELECT (SELECT json_object_agg(key, value) FROM json_each_text(row_to_json(found.*))) AS row
    FROM (${select}\n) AS found LIMIT 1`,
    wording.variables.map((name) => values.get(name) ?? null),
  );
  return found?.row;
}

async function forward(
  core: Core,
  message: InboundMessage,
  name: string,
  url: string,
  values: Values,
  signal: AbortSignal,
): Promise<Answer> {
  const { id, from, to, text } = message;
  const { account = null, from: _from, ...rest } = Object.fromEntries(values);
  const { settings, secrets } = core.cache.stored;
  // The password is the present rule's, and so is only for the present address.
  if (settings.keywords.get(name)?.url !== url) throw Refusal.of('The rule', 'was given another address meanwhile');
  const sealed = secrets.get(secretKey('keywords', name));
  const reply = await post(url, {
    headers: {
      'content-type': 'application/json',
      'idempotency-key': id,
      ...(sealed && { authorization: `Bearer ${core.vault.open(sealed)}` }),
    },
    body: JSON.stringify({ id, from, to, text, keyword: name, account, arguments: rest }),
    signal,
  });
  if (reply.status === 204) return { outcome: 'no_reply' };
  if (reply.status >= 500) throw new Error(`The business system answered HTTP ${reply.status}`);
  if (reply.status >= 300) throw Refusal.of('The business system', `answered HTTP ${reply.status}`);
  const answer = checked(
    forwardedSchema,
    JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(reply.body)),
    'The answer',
  );
  return answer.text === null ? { outcome: 'no_reply' } : { outcome: 'answered', text: answer.text };
}

/** Throws a refusal for a fault that trying again cannot mend. */
export async function compose(
  core: Core,
  sources: Sources,
  message: InboundMessage,
  command: Command | undefined,
  signal: AbortSignal,
): Promise<Answer> {
  const { rules } = core;
  const help = (): Answer => ({
    outcome: 'help',
    text: stockText(rules, message.incomplete ? 'incomplete' : 'help', rules.keywords.menu),
  });
  if (message.keyword === DOUBTED) {
    const error = "It came just after a link broke, and may be older than the number's opt-out, which stands";
    return { outcome: 'fallback', text: stockText(rules, 'fallback'), error };
  }
  if (!command) return help();
  if (!command.rule)
    return { outcome: 'answered', text: stockText(rules, command.name === '_stop' ? 'stopped' : 'started') };

  const { name, rule } = command;
  const values: Values = new Map([...command.values, ['from', message.from]]);
  if (takesAccount(rule)) {
    const accounts = accountsMeant(command.account, await readBoundAccounts(core.db, message.from));
    const listed = accounts.slice(0, MAX_LISTED_ACCOUNTS).join('、');
    // The same words whether or not the account exists.
    if (accounts.length === 0) return { outcome: 'not_bound', text: stockText(rules, 'notBound') };
    if (accounts.length > 1 && rule.action !== 'subscribe')
      return { outcome: 'which_account', text: stockText(rules, 'whichAccount', listed) };
    values.set('account', listed);
  }
  if (rule.url) return forward(core, message, name, rule.url, values, signal);

  let row: Row | undefined = {};
  try {
    if (rule.sql) row = await query(sources, rule, values, signal);
  } catch (error) {
    if (command.values.size > 0 && BAD_VALUE.includes((error as { code?: string }).code ?? '')) return help();
    throw error;
  }
  if (!row) return { outcome: 'not_found', text: rule.notFound ?? stockText(rules, 'notFound') };
  const wording = wordingOf(rule, rules);
  const valueOf = (blank: string): string | undefined => paramOf(row, blank) ?? values.get(blank);
  if (wording.variables.some((blank) => rule.arguments.includes(blank) && !valueOf(blank))) return help();
  return { outcome: 'answered', text: fill(wording, valueOf) };
}
