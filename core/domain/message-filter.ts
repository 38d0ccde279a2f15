import { z } from 'zod';
import { instantSchema } from './instant';
import { REASONS, STATUSES, UNFINISHED, type Reason, type Status } from './message';
import { CARRIERS, nameSchema } from './names';
import { newMessageSchema } from './new-message';
import { phoneSchema } from './phone';
import { Refusal } from './refusal';

/** One value, a list, or values with commas between. */
export const listSchema = <Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> =>
  z.preprocess((given) => (typeof given === 'string' ? given.split(',') : given), z.array(item).min(1).max(1000));

/** An instant as milliseconds. A query string turns the + of an offset into a space. */
const boundSchema = z
  .string()
  .overwrite((text) => text.replace(/ (?=\d\d:\d\d$)/, '+'))
  .pipe(instantSchema)
  .transform(Date.parse);

export const periodFields = {
  from: boundSchema.optional().describe('From this instant on'),
  until: boundSchema.optional().describe('Before this instant'),
};
export type Period = { from?: number; until?: number };

export function requireOrder({ from = -Infinity, until = Infinity }: Period): void {
  if (from >= until) throw Refusal.of('until', 'must come after from');
}

/** What both messages and their roll-ups can be told apart by. */
export const dimensionFields = {
  category: nameSchema.optional(),
  channel: nameSchema.optional().describe('Of the last attempt'),
  carrier: z.enum(CARRIERS).optional(),
  client: nameSchema.optional().describe('The name of the key that sent it'),
  campaign: z.uuid().toLowerCase().optional(),
};
export type Dimension = keyof typeof dimensionFields;
export const DIMENSIONS = Object.keys(dimensionFields) as Dimension[];

/** A message must fit every field that is given. The period is of its creation. */
export const filterSchema = z.strictObject({
  id: listSchema(z.uuid()).optional(),
  to: phoneSchema.transform((number) => [number]).optional(),
  account: newMessageSchema.shape.account.unwrap().unwrap().optional(),
  reference: newMessageSchema.shape.reference.unwrap().unwrap().optional(),
  status: listSchema(z.enum(STATUSES)).optional(),
  reason: listSchema(z.enum(REASONS)).optional(),
  ...dimensionFields,
  ...periodFields,
});

export type MessageFilter = z.output<typeof filterSchema> & {
  /** Leaves out a message that a newer one on its topic has followed. */
  newestOnTopic?: true;
  /** Leaves out the months that have been in an archive. */
  neverArchived?: true;
  /** Whether a follow-up has given its row a second try. */
  followedUp?: boolean;
};

function statusesWith(reason: Reason): Status[] {
  if (reason === 'receipts_broken') return ['scheduled'];
  if (reason === 'restored') return UNFINISHED;
  return [['requested', 'superseded', 'campaign_canceled'].includes(reason) ? 'canceled' : 'failed'];
}

/** The statuses that a match can have. Reasons imply theirs, which are indexed. */
export const statusesOf = ({ status, reason }: MessageFilter): Status[] =>
  STATUSES.filter((one) => (status?.includes(one) ?? true) && (reason?.flatMap(statusesWith).includes(one) ?? true));

const common = <Value>(some?: Value[], others?: Value[]): Value[] | undefined =>
  some && others ? some.filter((value) => others.includes(value)) : (some ?? others);

export type Scope = Pick<MessageFilter, 'status' | 'reason' | 'newestOnTopic' | 'neverArchived' | 'followedUp'>;

/** What fits both. */
export const narrow = (filter: MessageFilter, scope: Scope): MessageFilter => ({
  ...filter,
  ...scope,
  status: common(filter.status, scope.status),
  reason: common(filter.reason, scope.reason),
});
