import { readFileSync } from 'node:fs';

/**
 * Calls a platform on this machine by an address that its certificate does not name, such as 127.0.0.1. It trusts
 * the certificate in the file, whoever issued it, and no other.
 */
export function pinnedFetch(certificateFile: string): typeof fetch {
  return async (url, request) => {
    const undici = await import('undici');
    // Read for each call, since it may have been renewed. The rest of the file is its issuers.
    const [leaf] = readFileSync(certificateFile, 'utf8').split(/(?<=-----END CERTIFICATE-----)/);
    const connect = { ca: leaf, allowPartialTrustChain: true, checkServerIdentity: (): undefined => undefined };
    const dispatcher = new undici.Agent({ connect, pipelining: 0 });
    return (undici.fetch as unknown as typeof fetch)(url, { ...request, dispatcher });
  };
}
