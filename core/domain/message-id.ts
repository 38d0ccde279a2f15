// Message ids are version 7 UUIDs. They begin with their time, so a range of ids is a range of days, and a month's
// partition is a range of ids.
import { v7 } from 'uuid';

export const newId = (): string => v7();

export const isId = (text: string): boolean => /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(text);

export const timeOfId = (id: string): number => parseInt(id.slice(0, 8) + id.slice(9, 13), 16);

/** Below every id made at or after `at`, and above every earlier one. */
export function firstIdAt(at: number): string {
  const hex = Math.max(0, at).toString(16).padStart(12, '0');
  return `${hex.slice(0, 8)}-${hex.slice(8)}-0000-0000-000000000000`;
}
