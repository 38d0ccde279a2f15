import type { ChannelSettings } from '../domain/channel';
import { cmppProtocol } from './china/cmpp';
import { sgipProtocol } from './china/sgip';
import { smgpProtocol } from './china/smgp';
import type { Line, LineEvents } from './line-types';
import { PacedLine } from './paced-line';
import type { Protocol } from './protocol';
import { smppProtocol } from './smpp/protocol';

export function protocolOf(settings: ChannelSettings): Protocol {
  switch (settings.protocol) {
    case 'smpp':
      return smppProtocol(settings);
    case 'cmpp2':
    case 'cmpp3':
      return cmppProtocol(settings);
    case 'sgip':
      return sgipProtocol(settings);
    case 'smgp':
      return smgpProtocol(settings);
  }
}

/** Starts connecting at once, and keeps a link bound until the line is closed. No event fires before it returns. */
export function openLine(settings: ChannelSettings, events: LineEvents): Line {
  return new PacedLine(settings, protocolOf(settings), events);
}
