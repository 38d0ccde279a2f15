import { z } from 'zod';

/** The sender's registered name. Vendors allow from 12 to 32 characters. */
export const signatureSchema = z
  .string()
  .overwrite((written) => written.trim().replace(/^【(.*)】$/, '$1'))
  .regex(/^[^【】${}\p{C}]{2,32}$/u, 'must be 2 to 32 characters, such as "国网电力"');
