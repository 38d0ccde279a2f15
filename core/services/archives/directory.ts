import path from 'node:path';
import { Refusal } from '../../domain/refusal';
import type { Core } from '../core';

/** There is no default: on a worker's own disk, an archive would be out of the others' reach, and lost with it. */
export function folderPath({ settings }: Core, folder: string): string {
  if (settings.archiveDir) return path.join(settings.archiveDir, folder);
  throw new Refusal('archive_unavailable', 'POSTRIDER_ARCHIVE_DIR must be set for every worker and API process');
}
