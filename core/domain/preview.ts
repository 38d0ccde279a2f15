// What a text becomes on each channel.
import type { ChannelSettings } from './channel';
import { asReceived, splitText } from './text';
import type { Encoding } from './wire';

type Manner = Pick<ChannelSettings, 'alphabet' | 'addsSignature'>;

export interface Preview {
  /** As the handset shows it. */
  text: string;
  encoding: Encoding;
  characters: number;
  parts: number;
}

export function previewOn({ alphabet, addsSignature }: Manner, given: string): Preview {
  const { encoding, parts } = splitText(given, alphabet, addsSignature);
  const text = asReceived(given, addsSignature);
  return { text, encoding, characters: text.length, parts: parts.length };
}

/** Previews texts on whichever of these channels needs the most parts, since routing can choose any. */
export function previewer(channels: Iterable<Manner>): (text: string) => Preview {
  const distinct = new Map([...channels].map((manner) => [`${manner.alphabet}/${manner.addsSignature}`, manner]));
  const [first = { alphabet: 'gsm' as const }, ...others] = distinct.values();
  return (text) =>
    others.reduce(
      (longest, manner) => {
        const preview = previewOn(manner, text);
        return (preview.parts - longest.parts || preview.characters - longest.characters) > 0 ? preview : longest;
      },
      previewOn(first, text),
    );
}
