import { z } from 'zod';

export const limitSchema = z.coerce.number().int().min(1).max(1000).default(50).describe('Items a page');

export const CURSOR_ERROR = 'must be the nextCursor of an earlier page';

/** For a list in the order of a serial id. */
export const serialCursorSchema = z
  .string()
  .regex(/^\d{1,18}$/, CURSOR_ERROR)
  .optional();

export interface Page<Item> {
  items: Item[];
  nextCursor?: string;
}

export const pageSchema = <Item extends z.ZodType>(item: Item): z.ZodType<Page<z.output<Item>>> =>
  z.object({
    items: z.array(item),
    nextCursor: z.string().optional().describe('Give it as `cursor` for the next page. The last page has none'),
  });

/** `found` holds more than `limit` items if another page follows. */
export const pageOf = <Item extends { id: string }>(found: Item[], limit: number): Page<Item> => ({
  items: found.slice(0, limit),
  nextCursor: found.length > limit ? found[limit - 1]?.id : undefined,
});
