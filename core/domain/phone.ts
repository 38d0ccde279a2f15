import { parsePhoneNumberFromString } from 'libphonenumber-js';
import { z } from 'zod';

const CHINESE_MOBILE = /^(?:\+86|0086|86)?(1[3-9]\d{9})$/;

/** A number as people write it, as E.164; undefined if no handset can have it. Without a country code it is Chinese. */
export function parsePhone(written: string): string | undefined {
  const compact = written.normalize('NFKC').replace(/[\s().\p{Pd}\p{Cf}]/gu, '');
  // Carriers open new ranges faster than libraries list them, so any well-formed mobile number passes.
  const mobile = CHINESE_MOBILE.exec(compact)?.[1];
  if (mobile) return `+86${mobile}`;
  if (!/^(\+|00)(?!86)\d+$/.test(compact)) return undefined;
  const foreign = parsePhoneNumberFromString(compact.replace(/^00/, '+'));
  return foreign?.isPossible() ? foreign.number : undefined;
}

export const phoneSchema = z
  .string()
  .max(40, { abort: true })
  .overwrite((written) => parsePhone(written) ?? '')
  .refine(Boolean, 'must be an 11-digit Chinese mobile number, or a foreign one with its + and country code');

/** The digits of the handset that a receipt names. Some carriers put our own sender there, which names none. */
export function handsetDigits(named: string | undefined, sender: string): string | undefined {
  const digits = named?.replace(/\D/g, '').replace(/^0+/, '') ?? '';
  const ours = sender.replace(/\D/g, '');
  return digits.length < 7 || digits.length > 20 || (ours.length >= 7 && digits.endsWith(ours)) ? undefined : digits;
}

/** The E.164 numbers that a handset's digits can stand for: carriers write them with or without the country code. */
export const numbersOf = (digits: string): string[] => [`+${digits}`, `+86${digits}`];

/** The reverse of `numbersOf`. */
export const digitsOf = (number: string): string[] => [number.slice(1), number.replace(/^\+(86)?/, '')];
