import type { ChannelSettings } from '../domain/channel';
import { secretKey } from '../store/settings';
import type { Core } from './core';

/** A channel's settings with its passwords, which only a line may see. Throws if they were sealed under another secret. */
export function withPasswords({ cache, vault }: Core, channel: string, settings: ChannelSettings): ChannelSettings {
  const open = (field: string): string | undefined => {
    const sealed = cache.stored.secrets.get(secretKey('channels', channel, field));
    return sealed && vault.open(sealed);
  };
  const password = open('password');
  return settings.protocol === 'sgip'
    ? { ...settings, password, listenPassword: open('listenPassword') }
    : { ...settings, password };
}

/** False if the channel's passwords were sealed under another POSTRIDER_SECRET than this process has. */
export function canLogIn(core: Core, channel: string): boolean {
  const settings = core.rules.settings.channels.get(channel);
  try {
    if (settings) withPasswords(core, channel, settings);
    return true;
  } catch {
    return false;
  }
}
