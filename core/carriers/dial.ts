import net from 'node:net';
import tls from 'node:tls';
import type { ChannelSettings } from '../domain/channel';

export interface Address {
  host: string;
  port: number;
}

/** `onReady` comes only after the certificate is checked, so the password never goes to a stranger. */
export function dial(address: Address, security: ChannelSettings['tls'], onReady: () => void): net.Socket {
  if (!security) return net.connect(address, onReady);
  const { ca, serverName } = security === true ? { ca: undefined, serverName: undefined } : security;
  const name = serverName ?? address.host;
  return tls.connect(
    {
      ...address,
      // Said outright, or an environment variable could turn the check off.
      rejectUnauthorized: true,
      ca: ca ? [...tls.rootCertificates, ca] : undefined,
      servername: net.isIP(name) ? undefined : name,
      checkServerIdentity: (_host, certificate) => tls.checkServerIdentity(name, certificate),
    },
    onReady,
  );
}
