// Changes to settings, and the checks that need more than one setting.
import { ALERT_RULES, alertRulesOf } from './alert-rules';
import type { ChannelSettings } from './channel';
import { inboundRulesFault, keywordFault } from './inbound/checks';
import type { Keyword } from './inbound/settings';
import type { Pipeline } from './pipelines/definition';
import { referenceFault } from './pipelines/references';
import { isReserved, RESERVED_ERROR } from './client';
import type { FieldError, RefusalCode } from './refusal';
import { MAX_PREFIX_DIGITS, type SettingsAndMore } from './rules';
import { RETENTION } from './retention';
import { SETTING_KINDS, type AllSettings, type Setting, type SettingKind } from './settings';
import { liftPassword, type Source } from './source';

export interface Edit {
  kind: SettingKind;
  name: string;
  before?: object;
  /** As it is stored. Left out for a removal. */
  after?: object;
  password?: string;
  listenPassword?: string;
}

export const SECRET_FIELDS = ['password', 'listenPassword'] as const;
export type SecretField = (typeof SECRET_FIELDS)[number];

/** The secrets that an edit sets. */
export const secretsOf = (edit: Edit): SecretField[] => SECRET_FIELDS.filter((field) => edit[field] !== undefined);

export interface Fault extends FieldError {
  code?: RefusalCode;
}

/** A password is stored apart from its setting, and a pause outlasts a change that does not mention it. */
export function editOf(settings: AllSettings, kind: SettingKind, name: string, value: object): Edit {
  if (kind === 'sources' || kind === 'pipelines' || kind === 'keywords') {
    const { password, ...after } = kind === 'sources' ? liftPassword(value as Source) : (value as Pipeline | Keyword);
    return { kind, name, before: settings[kind].get(name), after, password };
  }
  if (kind !== 'channels') return { kind, name, before: settings[kind].get(name), after: value };
  const before = settings.channels.get(name);
  const {
    password,
    listenPassword,
    paused = before?.paused ?? false,
    draining = before?.draining ?? false,
    ...rest
  } = value as ChannelSettings & Pick<Edit, 'listenPassword'>;
  return { kind, name, before, after: { ...rest, paused, draining }, password, listenPassword };
}

export function withEdits(settings: SettingsAndMore, edits: Edit[]): SettingsAndMore {
  const result = Object.fromEntries(SETTING_KINDS.map((kind) => [kind, new Map<string, object>(settings[kind])]));
  for (const { kind, name, after } of edits) {
    if (after) result[kind]?.set(name, after);
    else result[kind]?.delete(name);
  }
  return { ...(result as AllSettings), templates: settings.templates };
}

/** A misspelt name would make a hold or a period that silently stops nothing. */
function unknownCategory(settings: AllSettings, field: string, names: (string | undefined)[] = []): Fault | undefined {
  const unknown = names.find((name) => name !== undefined && !settings.categories.has(name));
  return unknown ? { field, message: `names "${unknown}", which does not exist`, code: 'unknown_category' } : undefined;
}

/** On a shared port, a carrier's call goes to the first channel whose login it has, and the other hears nothing. */
function listenFault(name: string, channel: ChannelSettings, { channels }: AllSettings): Fault | undefined {
  if (channel.protocol !== 'sgip' || !channel.listen) return undefined;
  const { host, port, account = channel.account } = channel.listen;
  for (const [otherName, other] of channels) {
    if (otherName === name || other.protocol !== 'sgip' || other.listen?.port !== port) continue;
    const shares = `the channel "${otherName}", which listens on port ${port} too`;
    if (other.listen.host !== host) {
      // A port that is open on every address cannot be opened again on one.
      if ([host, other.listen.host].some((one) => one === '0.0.0.0' || one === '::'))
        return { field: 'listen.host', message: `must be the same as for ${shares}` };
    } else if ((other.listen.account ?? other.account) === account) {
      return { field: 'listen.account', message: `must differ from the login of ${shares}; or use another port` };
    }
  }
  return undefined;
}

/** Alerts must not be silenced by a change to their category. */
export function dutyFault(settings: AllSettings): Fault | undefined {
  const { numbers, category } = alertRulesOf(settings).duty;
  if (numbers.length === 0 || settings.categories.get(category)?.priority === 'high') return undefined;
  return { field: 'duty.category', message: `needs "${category}" to exist, with high priority, for texting alerts` };
}

/** A source, category, client or pipeline cannot be removed from under a pipeline. */
export function pipelineFault(settings: AllSettings, result: AllSettings): Fault | undefined {
  const breaks = ([name, pipeline]: [string, Pipeline]): unknown =>
    referenceFault(pipeline, name, result) && !referenceFault(pipeline, name, settings);
  const [user] = [...result.pipelines].find(breaks) ?? [];
  return user === undefined
    ? undefined
    : { field: 'name', message: `is used by the pipeline "${user}"`, code: 'wrong_state' };
}

type Check<Kind extends SettingKind> = (
  value: Setting<Kind>,
  edit: Edit,
  result: AllSettings,
) => Fault | false | undefined;

const CHECKS: { [Kind in SettingKind]?: Check<Kind> } = {
  channels: (channel, { name, before, password }, result) =>
    !before && password === undefined
      ? { field: 'password', message: 'is required for a new channel' }
      : listenFault(name, channel, result),
  'forbidden-periods': ({ categories }, _, result) => unknownCategory(result, 'categories', categories),
  clients: ({ categories }, { name }, result) =>
    isReserved(name) ? { field: 'name', message: RESERVED_ERROR } : unknownCategory(result, 'categories', categories),
  webhooks: ({ client }, _, result) =>
    client !== undefined &&
    !result.clients.has(client) && { field: 'client', message: `names "${client}", which does not exist` },
  holds: ({ category }, _, result) => unknownCategory(result, 'category', [category]),
  prefixes: (_, { name }) =>
    (!/^1\d+$/.test(name) || name.length > MAX_PREFIX_DIGITS) && {
      field: 'name',
      message: `must be the first 2 to ${MAX_PREFIX_DIGITS} digits of a mobile number`,
    },
  keywords: (rule, { name }, result) => keywordFault(name, rule, result),
  'inbound-rules': (rules, { name }, result) => inboundRulesFault(name, rules, result),
  pipelines: (pipeline, { name }, result) => referenceFault(pipeline, name, result),
  retention: (_, { name }) => name !== RETENTION && { field: 'name', message: `must be "${RETENTION}"` },
  'alert-rules': (_, { name }, result) =>
    name === ALERT_RULES ? dutyFault(result) : { field: 'name', message: `must be "${ALERT_RULES}"` },
};

/** What is wrong with an edit, among the settings as they will be. */
export function faultOf(edit: Edit, result: AllSettings): Fault | undefined {
  const check = CHECKS[edit.kind];
  return (edit.after && check?.(edit.after as never, edit, result)) || undefined;
}
