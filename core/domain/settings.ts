import { z } from 'zod';
import { alertRulesSchema } from './alert-rules';
import { categorySchema } from './category';
import { receiptCodesSchema } from './cause';
import { channelSchema } from './channel';
import { inboundRulesSchema, keywordSchema } from './inbound/settings';
import { clientSchema } from './client';
import { CARRIERS, nameSchema, textSchema } from './names';
import { forbiddenPeriodSchema } from './period';
import { pipelineSchema } from './pipelines/definition';
import { retentionSchema } from './retention';
import { sourceSchema } from './source';
import { webhookSchema } from './webhook';

/** Stops the wire for whatever matches all of its fields; with none, for everything. */
const holdSchema = z.strictObject({
  client: nameSchema.optional(),
  category: nameSchema.optional(),
  campaign: z.uuid().optional(),
  note: textSchema(500).optional(),
});

/** Named by the first digits of a mobile number. The longest prefix that fits wins. */
const prefixSchema = z.strictObject({ carrier: z.enum(CARRIERS) });

/** Every kind of named setting, by its place in the API, in an order in which they can be applied. */
export const SETTING_SCHEMAS = {
  channels: channelSchema,
  categories: categorySchema,
  'forbidden-periods': forbiddenPeriodSchema,
  prefixes: prefixSchema,
  'receipt-codes': receiptCodesSchema,
  'alert-rules': alertRulesSchema,
  clients: clientSchema,
  webhooks: webhookSchema,
  holds: holdSchema,
  sources: sourceSchema,
  pipelines: pipelineSchema,
  keywords: keywordSchema,
  'inbound-rules': inboundRulesSchema,
  retention: retentionSchema,
};
export type SettingKind = keyof typeof SETTING_SCHEMAS;
export const SETTING_KINDS = Object.keys(SETTING_SCHEMAS) as SettingKind[];
export type Setting<Kind extends SettingKind> = z.output<(typeof SETTING_SCHEMAS)[Kind]>;
export type AllSettings = { [Kind in SettingKind]: Map<string, Setting<Kind>> };
