// Every trigger ends here, in a row. The worker lets runs in and starts their workflows.
import { durationMs } from '../../domain/duration';
import { newId } from '../../domain/message-id';
import { dataDateAt, datesBetween, periodOf, type Period } from '../../domain/pipelines/data-date';
import type { Pipeline, Tasks } from '../../domain/pipelines/definition';
import type { RunParams } from '../../domain/pipelines/job';
import { referenceFault } from '../../domain/pipelines/references';
import type { Run } from '../../domain/pipelines/run';
import { Refusal } from '../../domain/refusal';
import { audit } from '../../store/audit';
import type { Transaction } from '../../store/database';
import { takeLock } from '../../store/locks';
import { findRunOfDate, insertRun, setRunStatus, type NewRun } from '../../store/pipelines/runs';
import { noteTick } from '../../store/pipelines/schedules';
import { secretKey } from '../../store/settings';
import { noSuchSetting } from '../change-settings';
import type { Core } from '../core';
import { verifyTasks } from './verify';

const MAX_BACKFILL_DATES = 1000;

export interface Started {
  id: string;
  pipeline: string;
  dataDate: string;
  /** False if the data date had this run already. */
  created: boolean;
}

/** Runs change one at a time, under the newest settings. */
export async function changeRuns<Result>(core: Core, work: (tx: Transaction) => Promise<Result>): Promise<Result> {
  await core.cache.refresh();
  return core.db.transaction((tx) => {
    takeLock(tx, 'runs');
    return work(tx);
  });
}

export function pipelineOf(core: Core, name: string): Pipeline {
  const pipeline = core.rules.settings.pipelines.get(name);
  if (!pipeline) throw noSuchSetting('pipelines', name);
  return pipeline;
}

/** What a run keeps of its pipeline. Both are read at one moment, so that the password belongs to the addresses. */
function frozen(core: Core, pipeline: string): Pick<Request, 'pipeline' | 'definition' | 'sealedPassword'> {
  const sealedPassword = core.cache.stored.secrets.get(secretKey('pipelines', pipeline));
  return { pipeline, definition: pipelineOf(core, pipeline), sealedPassword };
}

/** A misspelt name would override nothing. */
function requireParams(overrides: RunParams, pipelines: Pipeline[]): void {
  const unknown = Object.keys(overrides).find((name) => !pipelines.some(({ params }) => Object.hasOwn(params, name)));
  if (unknown !== undefined) throw Refusal.of(`params.${unknown}`, "is not one of the pipeline's params");
}

type Request = Pick<NewRun, 'dataDate' | 'trigger' | 'definition'> &
  Partial<NewRun> & { pipeline: string; rerun?: boolean };

/** A data date runs once unless `rerun` is set, and never twice at a time. */
async function addRun(tx: Transaction, { rerun, ...request }: Request): Promise<Started> {
  const { pipeline, dataDate } = request;
  const earlier = await findRunOfDate(tx, pipeline, dataDate);
  if (earlier?.counts && !(rerun && earlier.endedAt !== null))
    return { id: earlier.id, pipeline, dataDate, created: false };
  const id = newId();
  insertRun(tx, { id, overrides: {}, dueAt: Date.now(), freshAt: Date.now(), ...request });
  return { id, pipeline, dataDate, created: true };
}

export function startByHand(
  core: Core,
  actor: string,
  pipeline: string,
  asked: { dataDate?: string; params: RunParams; rerun: boolean },
): Promise<Started> {
  return changeRuns(core, async (tx) => {
    const definition = pipelineOf(core, pipeline);
    requireParams(asked.params, [definition]);
    const rule = definition.schedule?.dataDate;
    const dataDate = asked.dataDate ?? (rule && dataDateAt(rule, Date.now(), core.zone.name));
    if (!dataDate) throw Refusal.of('dataDate', 'is required, since the pipeline has no schedule that gives one');
    const { params: overrides, rerun } = asked;
    const run = await addRun(tx, {
      ...frozen(core, pipeline),
      dataDate,
      trigger: 'manual',
      askedBy: actor,
      overrides,
      rerun,
    });
    if (!run.created) {
      const advice = rerun ? 'which has not ended' : 'which can be resumed if it failed; or ask for a rerun';
      throw new Refusal('already_run', `${dataDate} has run ${run.id}, ${advice}`);
    }
    audit(tx, { actor, action: 'runs.start', subject: run.id, after: { pipeline, ...asked, dataDate } });
    return run;
  });
}

export function startBackfill(
  core: Core,
  actor: string,
  pipeline: string,
  asked: { from: string; to: string; every?: Period; params: RunParams; rerun: boolean },
): Promise<Started[]> {
  return changeRuns(core, async (tx) => {
    const definition = pipelineOf(core, pipeline);
    const { from, to, every = periodOf(definition.schedule?.dataDate), params: overrides, rerun } = asked;
    requireParams(overrides, [definition]);
    if (to < from) throw Refusal.of('to', 'must not come before from');
    const dates = datesBetween(from, to, every, MAX_BACKFILL_DATES + 1);
    if (dates.length > MAX_BACKFILL_DATES) throw Refusal.of('to', `must be within ${MAX_BACKFILL_DATES} data dates`);
    audit(tx, { actor, action: 'runs.backfill', subject: pipeline, after: asked });
    const request = {
      ...frozen(core, pipeline),
      trigger: 'backfill',
      askedBy: actor,
      overrides,
      rerun,
      freshAt: null,
    } as const;
    return Promise.all(dates.map((dataDate) => addRun(tx, { ...request, dataDate })));
  });
}

/** To a business system, the pipelines that do not name it are as ones that do not exist. */
export function startOnEvent(
  core: Core,
  actor: string,
  event: string,
  asked: { dataDate: string; params: RunParams },
  isClient: boolean,
): Promise<Started[]> {
  return changeRuns(core, async (tx) => {
    const listeners = [...core.rules.settings.pipelines].filter(
      ([, { on, clients }]) => on.includes(event) && (!isClient || clients.includes(actor)),
    );
    const which = isClient ? ' that has this client in its `clients`' : '';
    if (listeners.length === 0) throw new Refusal('not_found', `No pipeline${which} runs on the event "${event}"`);
    requireParams(
      asked.params,
      listeners.map(([, definition]) => definition),
    );
    audit(tx, { actor, action: 'runs.event', subject: event, after: asked });
    const { dataDate, params: overrides } = asked;
    return Promise.all(
      listeners.map(([pipeline]) =>
        addRun(tx, { ...frozen(core, pipeline), dataDate, trigger: 'event', askedBy: actor, overrides }),
      ),
    );
  });
}

export async function startOneOff(
  core: Core,
  actor: string,
  { dataDate, ...tasks }: Tasks & { dataDate?: string },
): Promise<string> {
  await core.cache.refresh();
  const fault = referenceFault(tasks, '', core.rules.settings);
  if (fault) throw Refusal.of(fault.field, fault.message);
  await verifyTasks(core, tasks);
  const [id, now] = [newId(), Date.now()];
  await changeRuns(core, (tx) => {
    insertRun(tx, {
      id,
      pipeline: null,
      dataDate: dataDate ?? dataDateAt('today', now, core.zone.name),
      trigger: 'one-off',
      askedBy: actor,
      definition: { ...tasks, after: [], on: [], clients: [], allowOverlap: true },
      overrides: {},
      dueAt: now,
      freshAt: now,
    });
    audit(tx, { actor, action: 'runs.start', subject: id, after: { dataDate, ...tasks } });
    return Promise.resolve();
  });
  return id;
}

/** Temporal delivers every time of a Schedule, however late. One that is too late is recorded as missed. */
export function startOnSchedule(core: Core, pipeline: string, dueAt: number): Promise<string | undefined> {
  return changeRuns(core, async (tx) => {
    const definition = core.rules.settings.pipelines.get(pipeline);
    if (!definition?.schedule) return undefined;
    noteTick(tx, pipeline, dueAt);
    const dataDate = dataDateAt(definition.schedule.dataDate, dueAt, core.zone.name);
    const missed = Date.now() - dueAt > durationMs(definition.schedule.catchUp);
    const earlier = await findRunOfDate(tx, pipeline, dataDate);
    // An operator who has canceled this date's run does not want the next tick to bring it back.
    if (earlier && (missed || earlier.reason !== 'missed')) return earlier.id;
    const { id } = await addRun(tx, {
      ...frozen(core, pipeline),
      dataDate,
      trigger: 'schedule',
      dueAt,
      freshAt: dueAt,
    });
    if (missed) setRunStatus(tx, id, 'canceled', 'missed', true);
    return id;
  });
}

/** Starts the pipelines for which this run was the last to wait for. */
export async function startDownstream(
  core: Core,
  tx: Transaction,
  { pipeline: name, dataDate, freshAt }: Run,
): Promise<void> {
  for (const [pipeline, definition] of core.rules.settings.pipelines) {
    if (name === null || !definition.after.includes(name)) continue;
    const upstream = await Promise.all(definition.after.map((one) => findRunOfDate(tx, one, dataDate)));
    if (upstream.some((run) => run?.status !== 'succeeded')) continue;
    await addRun(tx, { ...frozen(core, pipeline), dataDate, trigger: 'upstream', freshAt });
  }
}
