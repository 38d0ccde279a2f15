import { Vault } from '../../core/runtime/secrets';
import type { Queryable } from '../../core/store/database';
import { readSealed } from '../../core/store/settings';

export function opens(secret: string, sealed: string): boolean {
  try {
    new Vault(secret).open(sealed);
    return true;
  } catch {
    return false;
  }
}

/** How many of the stored passwords were saved under another secret. */
export async function countUnreadable(db: Queryable, secret: string): Promise<number> {
  return (await readSealed(db)).filter((sealed) => !opens(secret, sealed)).length;
}
