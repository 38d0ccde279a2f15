import { createPrivateKey, X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createSecureContext } from 'node:tls';

/** Paths of PEM files. */
export interface CertificateFiles {
  cert: string;
  key: string;
}

export class CertificateError extends Error {}

export interface Certificate {
  cert: Buffer;
  key: Buffer;
  validFrom: number;
  validTo: number;
}

function attempt<Result>(fault: string, work: () => Result): Result {
  try {
    return work();
  } catch (cause) {
    throw new CertificateError(`${fault}: ${(cause as Error).message}`, { cause });
  }
}

/** The API's certificate and key, or an error that names the setting at fault. */
export function readCertificate(files: CertificateFiles): Certificate {
  const cert = attempt('POSTRIDER_TLS_CERT cannot be read', () => readFileSync(files.cert));
  const key = attempt('POSTRIDER_TLS_KEY cannot be read', () => readFileSync(files.key));
  const leaf = attempt('POSTRIDER_TLS_CERT is not a PEM certificate', () => new X509Certificate(cert));
  const privateKey = attempt('POSTRIDER_TLS_KEY is not a PEM key without a passphrase', () => createPrivateKey(key));
  if (!leaf.checkPrivateKey(privateKey)) {
    throw new CertificateError('POSTRIDER_TLS_KEY is not the key of the first certificate in POSTRIDER_TLS_CERT');
  }
  attempt('POSTRIDER_TLS_CERT cannot be served', () => createSecureContext({ cert, key }));
  return { cert, key, validFrom: Date.parse(leaf.validFrom), validTo: Date.parse(leaf.validTo) };
}
