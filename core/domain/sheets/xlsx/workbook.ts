import type { FileHandle } from 'node:fs/promises';
import { posix } from 'node:path';
import { atMost, type Blocks } from '../blocks';
import { SAVE_AS } from '../format';
import { countWanted, findHeader, type SheetOptions } from '../header';
import { listed, refuse, SHEET_LIMITS } from '../limits';
import { looksLikePhone } from '../numbers';
import { type Batches, headOf } from '../rows';
import { Archive, damaged, scratchFile } from './archive';
import { SharedStrings } from './shared-strings';
import { Styles } from './styles';
import { readWorksheet } from './worksheet';
import { isTrue, localName, visit } from './xml';

interface Link {
  id: string;
  /** The last word of the relationship's type, which strict and transitional workbooks share. */
  kind: string;
  path: string;
}

interface Tab {
  name: string;
  read: () => Batches;
}

/** The parts that a part refers to; for '', those of the whole package. */
async function linksOf(archive: Archive, part: string): Promise<Link[]> {
  const folder = posix.dirname(part);
  const links: Link[] = [];
  await visit(archive, posix.join(folder, '_rels', `${posix.basename(part)}.rels`), {
    open(name, { Id = '', Type = '', Target = '' }) {
      if (name === 'Relationship')
        links.push({ id: Id, kind: posix.basename(Type), path: posix.resolve('/', folder, Target).slice(1) });
    },
  });
  return links;
}

async function workbookPath(archive: Archive): Promise<string> {
  if (archive.sizeOf('content.xml') !== undefined) throw refuse(`is an OpenDocument file such as .ods; ${SAVE_AS}`);
  if (archive.sizeOf('_rels/.rels') === undefined)
    throw refuse('is a zip archive, not a workbook; unpack it, and upload the xlsx or CSV file inside');
  const path = (await linksOf(archive, '')).find(({ kind }) => kind === 'officeDocument')?.path;
  if (!path) throw damaged();
  if (path.endsWith('.bin')) throw refuse(`is a binary .xlsb workbook; ${SAVE_AS}`);
  if (/^(word|ppt)\//.test(path))
    throw refuse('is a Word or PowerPoint document, not a spreadsheet; copy the list into a workbook');
  return path;
}

async function visibleTabs(archive: Archive, strings: SharedStrings): Promise<Tab[]> {
  const path = await workbookPath(archive);
  const links = await linksOf(archive, path);
  const sheets: { name: string; link: Link }[] = [];
  let date1904 = false;
  await visit(archive, path, {
    open(name, attributes) {
      if (name === 'workbookPr') date1904 ||= isTrue(attributes.date1904);
      if (name !== 'sheet' || (attributes.state ?? 'visible') !== 'visible') return;
      const id = Object.entries(attributes).find(([key]) => localName(key) === 'id')?.[1];
      const link = links.find((candidate) => candidate.id === id);
      if (!link) throw damaged();
      if (sheets.push({ name: attributes.name ?? '', link }) > SHEET_LIMITS.sheets)
        throw refuse(`has more than ${SHEET_LIMITS.sheets} sheets; copy the list into a new workbook`);
    },
  });
  const styles = new Styles(date1904);
  const [stylesPath, stringsPath] = ['styles', 'sharedStrings'].map(
    (wanted) => links.find(({ kind }) => kind === wanted)?.path,
  );
  if (stylesPath) await styles.load(archive, stylesPath);
  // Some exporters refer to a table that they never write. A cell that needs it is still refused.
  if (stringsPath && archive.sizeOf(stringsPath)) await strings.load(archive.read(stringsPath));
  return sheets
    .filter(({ link }) => link.kind === 'worksheet')
    .map(({ name, link }) => ({ name, read: () => readWorksheet(archive.read(link.path), strings, styles) }));
}

const RANKS = { empty: 0, notes: 1, headerOnly: 2, otherList: 3, list: 4 };

async function rankOf(tab: Tab, options: SheetOptions): Promise<number> {
  const batches = tab.read();
  const head = await headOf(batches);
  await batches.return();
  const header = findHeader(head, options);
  if (!header) {
    // Rows of numbers under no header that we know may be the rest of the list, which must not be dropped in silence.
    const numbered = head.filter(({ cells }) => cells.some(looksLikePhone)).length;
    if (numbered > 1 && numbered >= head.length / 2 && !options.phoneColumn) return RANKS.list;
    return head.length ? RANKS.notes : RANKS.empty;
  }
  if (!head.some(({ row }) => row > header.row)) return RANKS.headerOnly;
  return countWanted(header.columns, options) === (options.wanted?.length ?? 0) ? RANKS.list : RANKS.otherList;
}

/** The one sheet that holds recipients; failing that, the one whose fault is the most useful to hear of. */
async function choose(tabs: Tab[], options: SheetOptions): Promise<Tab> {
  const ranks: number[] = [];
  for (const tab of tabs) ranks.push(tabs.length > 1 ? await rankOf(tab, options) : RANKS.list);
  const top = Math.max(...ranks);
  const best = tabs.filter((_, index) => ranks[index] === top);
  if (!best[0]) throw refuse('has no visible sheet; show the one that holds the recipients');
  if (best.length > 1 && top >= RANKS.otherList)
    throw refuse(
      `has recipients on ${best.length} sheets, ${listed(best.map(({ name }) => name))}; ` +
        'put them all on one, or delete or hide the sheets that are not meant',
    );
  return best[0];
}

/** A zip file's directory comes last, so the whole upload goes to disk before its first row can be read. */
export async function openWorkbook(
  blocks: Blocks,
  options: SheetOptions,
): Promise<{ batches: Batches; close: () => Promise<void> }> {
  const files: FileHandle[] = [];
  let batches: Batches | undefined;
  async function scratch(): Promise<FileHandle> {
    const file = await scratchFile();
    files.push(file);
    return file;
  }
  async function close(): Promise<void> {
    await batches?.return();
    await Promise.all(files.map((file) => file.close()));
  }

  try {
    const upload = await scratch();
    for await (const block of atMost(SHEET_LIMITS.xlsxBytes, blocks, 'save the list as CSV'))
      await upload.appendFile(block);
    const tabs = await visibleTabs(await Archive.open(upload), new SharedStrings(await scratch()));
    batches = (await choose(tabs, options)).read();
    return { batches, close };
  } catch (error) {
    await close();
    throw error;
  }
}
