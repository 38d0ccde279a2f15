// The rows that a rerun has held back.
import { awaitsApproval } from '../../domain/campaign';
import type { FeedReport } from '../../domain/pipelines/run';
import { Refusal } from '../../domain/refusal';
import { readCampaign } from '../../store/campaigns';
import { readSteps } from '../../store/pipelines/steps';
import { approveDraft } from '../campaigns/drafts';
import { startCampaign } from '../campaigns/steer';
import type { Core } from '../core';
import { findRun, positionOf } from './operate';

export async function findChanges(core: Core, id: string, step: string): Promise<FeedReport['changes']> {
  const position = positionOf(await findRun(core.db, id), step);
  return (await readSteps(core.db, id))[position]?.report?.changes;
}

/** Returns their campaign. Asking again sends nothing more. */
export async function sendChanges(core: Core, actor: string, id: string, step: string): Promise<string> {
  const changes = await findChanges(core, id, step);
  if (!changes) throw new Refusal('wrong_state', 'This step has held no rows back');
  const draft = await readCampaign(core.db, changes.campaign);
  if (!draft) throw new Refusal('wrong_state', 'These changes were deleted, or a later run has replaced them');
  if (awaitsApproval(draft, core.rules)) await approveDraft(core, actor, draft.id);
  await startCampaign(core, actor, draft.id);
  return draft.id;
}
