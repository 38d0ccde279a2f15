import { randomBytes, scrypt, timingSafeEqual } from 'node:crypto';

/** scrypt's N, r and p: 32 MiB, three times over. Each hash records its own, so these can rise. */
const COST = [2 ** 15, 8, 3];
const KEY_BYTES = 32;

function derive(password: string, salt: string, [N, r, p]: number[]): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    // An input method can give the same keys as full-width characters.
    scrypt(password.normalize('NFKC'), salt, KEY_BYTES, { N, r, p, maxmem: 2 ** 28 }, (error, key) =>
      error ? reject(error) : resolve(key),
    );
  });
}

export async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(16).toString('base64url');
  return ['scrypt', COST.join(), salt, (await derive(password, salt, COST)).toString('base64url')].join('$');
}

/** Takes as long without a hash, so that the time does not tell which names exist. */
export async function isPassword(password: string, hash: string | null | undefined): Promise<boolean> {
  const [, cost = COST.join(), salt = '', key] = hash?.split('$') ?? [];
  const derived = await derive(password, salt, cost.split(',').map(Number));
  return key !== undefined && timingSafeEqual(derived, Buffer.from(key, 'base64url'));
}
