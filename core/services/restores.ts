// The hold after a restore. The database itself begins it (013_restores.sql); an operator ends it.
import { firstIdAt } from '../domain/message-id';
import { Refusal } from '../domain/refusal';
import { CANCEL_RESTORED, RELEASE_RESTORED, type Restore } from '../domain/restore';
import { audit } from '../store/audit';
import { readHeldWork, setEnded, setMarked } from '../store/restores';
import { beginSettingsChange } from '../store/settings';
import { noteIdly, readUnfinished } from '../store/unfinished';
import { actOnMatches, countMatches } from './bulk';
import { steerCampaign } from './campaigns/steer';
import type { Core } from './core';
import { cancelRun, resumeRun } from './pipelines/operate';

const PAGE = 500;

/** Reading a message for a change is what marks it. */
async function markUpTo(core: Core, lastMessage: string): Promise<void> {
  for (let afterId: string | undefined = firstIdAt(0); afterId && afterId < lastMessage;) {
    const page = await readUnfinished(core.db, afterId, PAGE);
    afterId = page[PAGE - 1]?.id;
    const restored = page.filter(({ id }) => id <= lastMessage);
    const unmarked = restored.flatMap(({ id, progress }) => (progress.restored ? [] : id));
    await core.changeMessages((changes) => changes.lock(unmarked));
    // Temporal may have seen their workflows end after the back-up.
    await noteIdly(
      core.db,
      restored.flatMap(({ id, progress }) => (progress.workflowStarted ? id : [])),
    );
  }
}

/** Marks the restored messages, so that an operator can find them. Any number of processes can do so at once. */
export async function markRestored(core: Core): Promise<void> {
  const { restore } = core.rules.settings;
  if (!restore || restore.marked) return;
  if (restore.lastMessage) await markUpTo(core, restore.lastMessage);
  await core.db.transaction((tx) => {
    beginSettingsChange(tx);
    return Promise.resolve(setMarked(tx, restore.at));
  });
  await core.cache.refresh();
}

async function openRestore(core: Core): Promise<Restore | undefined> {
  await core.cache.refresh();
  await markRestored(core);
  const { restore } = core.rules.settings;
  return restore?.open ? restore : undefined;
}

export interface Held {
  messages: number;
  campaigns: string[];
  runs: string[];
}

export async function readHeld(core: Core): Promise<(Held & Restore) | undefined> {
  const restore = await openRestore(core);
  if (!restore) return undefined;
  const { campaigns, runs } = await readHeldWork(core.slowDb);
  const messages = await countMatches(core, RELEASE_RESTORED, {});
  return { ...restore, messages, campaigns, runs: runs.map(({ id }) => id) };
}

/** Releases or cancels all that is still held, and ends the hold. If it is cut short, asking again does the rest. */
export async function endHold(core: Core, actor: string, how: 'release' | 'cancel'): Promise<Held> {
  const restore = await openRestore(core);
  if (!restore) throw new Refusal('wrong_state', 'Nothing is held after a restore');
  const releases = how === 'release';
  const { campaigns, runs } = await readHeldWork(core.slowDb);
  // First, since this is what can be refused: a run with units in doubt needs its own word.
  for (const { id, status } of runs) {
    if (!releases) await cancelRun(core, actor, id);
    else if (status === 'failed') await resumeRun(core, actor, id, {}).catch(naming(id));
  }
  const messages = await actOnMatches(core, actor, releases ? RELEASE_RESTORED : CANCEL_RESTORED, {}, { restore: how });
  for (const id of campaigns) await steerCampaign(core, actor, id, releases ? 'resume' : 'cancel');

  const held = { messages, campaigns, runs: runs.map(({ id }) => id) };
  await core.db.transaction((tx) => {
    beginSettingsChange(tx);
    setEnded(tx, restore.at);
    return Promise.resolve(audit(tx, { actor, action: `restore.${how}`, subject: 'platform', after: held }));
  });
  await core.cache.refresh();
  return held;
}

const naming =
  (run: string) =>
  (error: unknown): never => {
    throw error instanceof Refusal
      ? new Refusal(error.code, `Resume or cancel run ${run} first. ${error.message}`)
      : error;
  };
