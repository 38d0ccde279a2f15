// The checks of inbound settings that need the other settings.
import type { FieldError } from '../refusal';
import type { SettingsAndMore } from '../rules';
import type { Fault } from '../setting-edits';
import type { AllSettings } from '../settings';
import { hasTemplate } from '../template';
import { BUILT_IN, wordKey } from './keywords';
import { INBOUND_RULES, inboundRulesOf, type InboundRules, type Keyword } from './settings';

const RESERVED = Object.values(BUILT_IN).flat();

export function keywordFault(name: string, rule: Keyword, settings: SettingsAndMore): FieldError | undefined {
  const keys = rule.words.map(wordKey);
  const reserved = keys.find((key) => RESERVED.includes(key));
  if (reserved) return { field: 'words', message: `has "${reserved}", which is kept for opting out and in` };
  for (const [other, { words }] of settings.keywords) {
    const shared = other !== name && words.find((word) => keys.includes(wordKey(word)));
    if (shared) return { field: 'words', message: `has "${shared}", which the rule "${other}" has too` };
  }
  const { source, category, client, template } = rule;
  if (template !== undefined && !hasTemplate(settings.templates, template))
    return { field: 'template', message: `names "${template}", which does not exist` };
  if (client && !settings.clients.has(client))
    return { field: 'client', message: `names "${client}", which does not exist` };
  if (source && !settings.sources.has(source))
    return { field: 'source', message: `names "${source}", which does not exist` };
  const known = category && settings.categories.get(category);
  if (category && (!known || known.kind === 'notice' || known.legallyRequired))
    return { field: 'category', message: 'must be a subscribed or promotional category that is not legally required' };
  return undefined;
}

export function inboundRulesFault(name: string, rules: InboundRules, settings: AllSettings): FieldError | undefined {
  if (name !== INBOUND_RULES) return { field: 'name', message: `must be "${INBOUND_RULES}"` };
  const category = settings.categories.get(rules.category);
  if (category?.priority === 'high' && category.kind === 'notice') return undefined;
  return { field: 'category', message: `needs "${rules.category}" to exist, with high priority and the kind notice` };
}

/** What a keyword rule or the replies use cannot be removed from under them. */
export function inboundUse(settings: AllSettings, result: AllSettings): Fault | undefined {
  const breaks = ([name, rule]: [string, Keyword]): unknown =>
    keywordFault(name, rule, result) && !keywordFault(name, rule, settings);
  const [keyword] = [...result.keywords].find(breaks) ?? [];
  const { category } = inboundRulesOf(result);
  const losesReplies = settings.categories.has(category) && !result.categories.has(category);
  const user = keyword === undefined ? losesReplies && 'the replies to customers' : `the keyword rule "${keyword}"`;
  return user ? { field: 'name', message: `is used by ${user}`, code: 'wrong_state' } : undefined;
}
