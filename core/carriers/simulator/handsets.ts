import { decodeText } from '../../domain/text';
import type { Part } from './face';

/** One key however a number is written: with a plus, with China's 86, or with neither. */
export const numberKey = (number: string): string => number.replace(/\D/g, '').replace(/^(?:00)?86(?=1\d{10}$)/, '');

/** What the handsets show: whole texts only, with long ones joined as a phone joins them. */
export class Handsets {
  private readonly texts = new Map<string, string[]>();
  /** Every copy of each part is kept, so that a long text that is sent twice shows twice. */
  private readonly unfinished = new Map<string, Buffer[][]>();

  receive(part: Part): void {
    const data = this.join(part);
    if (!data) return;
    const key = numberKey(part.to);
    this.texts.set(key, [...(this.texts.get(key) ?? []), decodeText(data, part.encoding)]);
  }

  read(number: string): string[] {
    return this.texts.get(numberKey(number)) ?? [];
  }

  private join({ from, to, data, concat }: Part): Buffer | undefined {
    if (!concat) return data;
    const key = `${from} ${numberKey(to)} ${concat.reference} ${concat.total}`;
    const places = this.unfinished.get(key) ?? Array.from({ length: concat.total }, (): Buffer[] => []);
    this.unfinished.set(key, places);
    places[concat.number - 1]?.push(data);
    if (places.some((copies) => copies.length === 0)) return undefined;
    const whole = Buffer.concat(places.flatMap((copies) => copies.splice(0, 1)));
    if (places.every((copies) => copies.length === 0)) this.unfinished.delete(key);
    return whole;
  }
}
