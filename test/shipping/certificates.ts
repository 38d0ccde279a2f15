import { execFileSync } from 'node:child_process';
import path from 'node:path';

export interface Pair {
  cert: string;
  key: string;
}

/** Makes NAME.crt and NAME.key with openssl. Without an issuer, it is an authority. */
export function makeCertificate(dir: string, name: string, issuer?: Pair, { days = 90, names = `DNS:${name}` } = {}) {
  const pair = { cert: path.join(dir, `${name}.crt`), key: path.join(dir, `${name}.key`) };
  const args = [
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes'.split(' '),
    ['-subj', `/CN=${name}`, '-days', String(days), '-out', pair.cert, '-keyout', pair.key],
    issuer ? ['-CA', issuer.cert, '-CAkey', issuer.key] : [],
    issuer ? ['-addext', `subjectAltName=${names}`, '-addext', 'basicConstraints=CA:FALSE'] : [],
  ];
  execFileSync('openssl', args.flat(), { stdio: 'pipe' });
  return pair;
}
