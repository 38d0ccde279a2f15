import { CertificateError, readCertificate } from '../core/runtime/certificate';
import { readSettings, SettingsError, type Settings } from '../core/runtime/settings';
import { CliError, EXIT } from './exit';

/** The settings in `env`. A wrong one is the user's mistake, not a crash. */
export function checkedSettings(env: NodeJS.ProcessEnv, servesApi = true): Settings {
  try {
    const settings = readSettings(env);
    if (servesApi && settings.certificate) readCertificate(settings.certificate);
    return settings;
  } catch (error) {
    const isUnreadableFile = (error as NodeJS.ErrnoException).syscall !== undefined;
    if (error instanceof SettingsError || error instanceof CertificateError || isUnreadableFile)
      throw new CliError((error as Error).message, EXIT.usage);
    throw error;
  }
}
