import { createCipheriv, createDecipheriv, createHmac, hash, hkdfSync, randomBytes } from 'node:crypto';

const IV_BYTES = 12;
const TAG_BYTES = 16;

/** Keys are long and random, so a quick hash hides them as well as a slow one would. */
export const hashKey = (key: string): string => hash('sha256', key, 'base64url');

export const newKey = (): string => `prk_${randomBytes(24).toString('base64url')}`;

export const newToken = (): string => randomBytes(32).toString('base64url');

/** The same in every process of one platform, and tells nothing of the secret. */
export const deriveToken = (secret: string, purpose: string): string =>
  createHmac('sha256', secret).update(purpose).digest('hex').slice(0, 32);

/** The address that signs a browser in to the demo. */
export const demoPath = (secret: string): string => `/demo/${deriveToken(secret, 'demo')}`;

export const newWebhookSecret = (): string => `whsec_${randomBytes(32).toString('base64')}`;

/** Encrypts what the database must keep and nobody should read there, such as carrier passwords. */
export class Vault {
  readonly #key: Buffer;

  constructor(secret: string) {
    this.#key = Buffer.from(hkdfSync('sha256', secret, '', 'postrider vault', 32));
  }

  seal(plain: string): string {
    const iv = randomBytes(IV_BYTES);
    const cipher = createCipheriv('aes-256-gcm', this.#key, iv);
    return Buffer.concat([iv, cipher.update(plain, 'utf8'), cipher.final(), cipher.getAuthTag()]).toString('base64');
  }

  open(sealed: string): string {
    const bytes = Buffer.from(sealed, 'base64');
    const decipher = createDecipheriv('aes-256-gcm', this.#key, bytes.subarray(0, IV_BYTES));
    decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
    try {
      return Buffer.concat([decipher.update(bytes.subarray(IV_BYTES, -TAG_BYTES)), decipher.final()]).toString();
    } catch (cause) {
      throw new Error(
        'The password was saved under another POSTRIDER_SECRET: restore that, or set the password again',
        { cause },
      );
    }
  }
}
