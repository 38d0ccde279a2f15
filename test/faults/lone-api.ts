import { freeAddress } from '../support/free-port';
import { launch, Platform } from '../support/platform';
import { temporalAddress } from '../support/servers';

/** An API with no worker and no gateway, so that nothing changes the rows but the test's own requests. */
export async function startLoneApi(databaseUrl: string, env: Record<string, string> = {}) {
  const { host, port } = await freeAddress();
  const api = Object.assign(new Platform({}), { url: `http://${host}:${port}`, key: 'the-admin-key-of-a-lone-api' });
  api.up = launch(['api'], {
    DATABASE_URL: databaseUrl,
    TEMPORAL_ADDRESS: temporalAddress(),
    POSTRIDER_SECRET: 'the secret of a lone API',
    POSTRIDER_ADMIN_KEY: api.key,
    POSTRIDER_PORT: String(port),
    ...env,
  });
  await api.up.ready();
  return api;
}
