import type { ChannelSettings } from '../domain/channel';
import type { Line, LineEvents } from './line-types';
import { PacedLine } from './paced-line';
import { smppProtocol } from './smpp/protocol';

/** Starts connecting at once, and keeps a link bound until the line is closed. No event fires before it returns. */
export function openLine(settings: ChannelSettings, events: LineEvents): Line {
  return new PacedLine(settings, smppProtocol(settings), events);
}
