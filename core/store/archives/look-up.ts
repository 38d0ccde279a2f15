// Reading a few messages out of an archive.
import type { Content } from '../../domain/message';
import type { Queryable } from '../database';
import {
  CONTENT_COLUMNS,
  MESSAGE_COLUMNS,
  toContent,
  toMessage,
  type MessageRow,
  type WholeMessage,
} from '../messages';
import { findLines, type Manifest } from './files';
import { asRows } from './sets';

/** The values of one column in some lines, each once. */
export function valuesOf(columns: string[], column: string, lines: string[]): string[] {
  const place = columns.indexOf(column) + 1;
  return [...new Set(lines.flatMap((line) => (JSON.parse(line) as (string | null)[])[place] ?? []))];
}

export async function findNumbersOf(
  folder: string,
  { sets: { accounts } }: Manifest,
  account: string,
): Promise<string[]> {
  return valuesOf(accounts.columns, 'recipient', await findLines(folder, accounts, account));
}

/** The server gives the lines their types, so they are read exactly as live rows are. */
export async function findArchivedMessages(
  db: Queryable,
  folder: string,
  { sets }: Manifest,
  number: string,
): Promise<WholeMessage[]> {
  async function read<Row extends object>(table: 'messages' | 'message_contents', shown: string): Promise<Row[]> {
    const lines = await findLines(folder, sets[table], number);
    if (lines.length === 0) return [];
    const { select, values } = await asRows(db, table, sets[table].columns, lines);
    return db.query<Row>(`SELECT ${shown} FROM (${select}) AS ${table}`, values);
  }
  const contents = await read<Content & { id: string }>('message_contents', `id, ${CONTENT_COLUMNS}`);
  if (contents.length === 0) return [];
  const byId = new Map(contents.map((content) => [content.id, toContent(content)]));
  return (await read<MessageRow>('messages', MESSAGE_COLUMNS)).flatMap((row) => {
    const content = byId.get(row.id);
    return content ? { message: toMessage(row), content } : [];
  });
}
