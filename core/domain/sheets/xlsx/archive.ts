import { randomUUID } from 'node:crypto';
import { type FileHandle, open, unlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { type Entry, fromFdPromise, type ZipFile } from 'yauzl';
import { type Blocks, blocksOf } from '../blocks';
import { refuse, SHEET_LIMITS, size } from '../limits';

const MAX_ENTRIES = 10_000;

export const damaged = (): Error =>
  refuse('is a damaged or incomplete xlsx workbook; upload it again, or open it in Excel or WPS and save a new copy');

export const unpacksTooFar = (): Error =>
  refuse(`unpacks to more than ${size(SHEET_LIMITS.unpackedBytes)}; split it into several campaigns`);

/** A private file that has no name, so that not even a crash leaves it behind. */
export async function scratchFile(): Promise<FileHandle> {
  const path = join(tmpdir(), `postrider-${randomUUID()}`);
  const file = await open(path, 'wx+', 0o600);
  await unlink(path);
  return file;
}

/** A failing disk is our fault; whatever else the zip reader throws is the file's. */
const blame = (error: unknown): unknown => ((error as NodeJS.ErrnoException).syscall ? error : damaged());

/** The parts of a zip file. The file stays its owner's to close. */
export class Archive {
  private constructor(
    private readonly zip: ZipFile,
    private readonly entries: Map<string, Entry>,
  ) {}

  static async open(file: FileHandle): Promise<Archive> {
    const entries = new Map<string, Entry>();
    let zip: ZipFile;
    try {
      zip = await fromFdPromise(file.fd, { autoClose: false });
      if (zip.entryCount <= MAX_ENTRIES)
        for await (const entry of zip.eachEntry()) entries.set(entry.fileName.toLowerCase(), entry);
    } catch (error) {
      throw blame(error);
    }
    if (zip.entryCount > MAX_ENTRIES)
      throw refuse(`has more than ${MAX_ENTRIES} parts; copy the list into a new workbook`);
    const all = [...entries.values()];
    if (all.some((entry) => entry.isEncrypted()))
      throw refuse('is a zip archive protected by a password; unpack it, and upload the xlsx or CSV file inside');
    // The zip reader holds each part to its declared size.
    if (all.reduce((bytes, entry) => bytes + entry.uncompressedSize, 0) > SHEET_LIMITS.unpackedBytes)
      throw unpacksTooFar();
    return new Archive(zip, entries);
  }

  sizeOf(path: string): number | undefined {
    return this.entries.get(path.toLowerCase())?.uncompressedSize;
  }

  async *read(path: string): Blocks {
    const entry = this.entries.get(path.toLowerCase());
    if (!entry) throw damaged();
    let checksum = 0;
    try {
      for await (const block of blocksOf(await this.zip.openReadStreamPromise(entry))) {
        checksum = crc32(block, checksum);
        yield block;
      }
    } catch (error) {
      throw blame(error);
    }
    if (checksum !== entry.crc32) throw damaged();
  }
}
