import { LOOPBACK, reserveFreePort } from '../../cli/processes/ports';

/** An address for a channel to listen on, which no other test can be given. */
export const freeAddress = async () => ({ host: LOOPBACK, port: await reserveFreePort() });
