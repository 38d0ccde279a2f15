import http from 'node:http';
import https from 'node:https';
import { readCertificate, type CertificateFiles } from '../core/runtime/certificate';
import { log } from '../core/runtime/log';
import { Loop } from '../core/runtime/loop';

/** A server for HTTPS if there is a certificate. It follows the files, and keeps the last good pair while they are wrong. */
export function createServer(
  files: CertificateFiles | undefined,
  options: http.ServerOptions,
  listener: http.RequestListener,
): http.Server {
  if (!files) return http.createServer(options, listener);
  let served = readCertificate(files);
  if (served.validTo < Date.now()) log.warn('the certificate in POSTRIDER_TLS_CERT has expired');
  const server = https.createServer({ ...options, ...served }, listener);
  const renewing = new Loop('reading the certificate again', { everyMs: 1000 }, () => {
    const found = readCertificate(files);
    if (!found.cert.equals(served.cert)) {
      server.setSecureContext((served = found));
      log.info({ validTo: new Date(found.validTo) }, 'serving a new certificate');
    }
    return Promise.resolve();
  });
  return server.once('close', () => void renewing.stop());
}
