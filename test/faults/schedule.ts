// The faults of a chaos run, and the order that a seed gives them.
import { spawnSync } from 'node:child_process';
import { readdirSync, rmSync } from 'node:fs';
import { open } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { seededRandom } from '../../core/carriers/simulator/fate';
import { family, survivors } from '../cli/helpers';
import type { TestChannel } from '../support/scenario';
import { until } from '../support/until';
import { PROCESSES, type Cluster, type Process } from './cluster';

export const TIMEOUT_MS = 4000;

export interface Stage {
  cluster: Cluster;
  carriers: TestChannel[];
  /** When Temporal last lost its store. */
  lostAt: number;
  flow(ms: number): Promise<void>;
}

export interface Fault {
  action: keyof typeof ACTIONS;
  target: Process | 'carrier' | 'disk';
  /** Of a role or a carrier. */
  copy: number;
  atMs: number;
  forMs: number;
}

const ACTIONS = {
  kill: ({ cluster }: Stage, { target, copy }: Fault) => cluster.restart(target as Process, copy, 'SIGKILL'),

  /** PostgreSQL answers SIGTERM by waiting for every client to leave. */
  restart: ({ cluster }: Stage, { target, copy }: Fault) => cluster.restart(target as Process, copy, 'SIGINT'),

  async freeze({ cluster }: Stage, { target, copy, forMs }: Fault) {
    const pid = await cluster.pid(target as Process, copy);
    process.kill(pid, 'SIGSTOP');
    const frozen = family(pid);
    const signalAll = (signal: string) => spawnSync('kill', [signal, ...survivors(frozen).map((one) => `${one.pid}`)]);
    signalAll('-STOP');
    await sleep(forMs);
    signalAll('-CONT');
  },

  async wipe(stage: Stage) {
    const { cluster } = stage;
    await until('Temporal to serve', () => cluster.scenario.platform.temporal().workflow.count());
    process.kill(await cluster.pid('temporal', 0), 'SIGSTOP');
    const dir = path.join(cluster.scenario.platform.dataDir, 'temporal');
    for (const file of readdirSync(dir)) rmSync(path.join(dir, file));
    stage.lostAt = Date.now();
    await cluster.restart('temporal', 0, 'SIGKILL');
    await until('Temporal to serve again', () => cluster.scenario.platform.temporal().workflow.count());
  },

  /** For three receipt timeouts, with receipts waiting. A resend has the other channel, so only the rules stop it. */
  async cut({ carriers }: Stage, { copy }: Fault) {
    const carrier = carriers[copy];
    const waiting = () => carrier.counters.receipts - carrier.counters.receiptsAcknowledged;
    carrier.holdReceipts();
    const before = carrier.counters.receipts;
    // Another fault may keep the carrier idle.
    await until('some receipts', () => carrier.counters.receipts > before + 5, TIMEOUT_MS / 4).catch(() => undefined);
    carrier.cut();
    carrier.releaseReceipts();
    await sleep(3 * TIMEOUT_MS);
    receiptsBehindCuts.push(waiting());
    carrier.restore();
  },

  async stall({ carriers }: Stage, { copy, forMs }: Fault) {
    for (const endAt = Date.now() + forMs; Date.now() < endAt; await sleep(500)) carriers[copy].silenceLinks();
  },

  async fill(stage: Stage, { forMs }: Fault) {
    const ballast = path.join(stage.cluster.scenario.platform.dataDir, 'ballast');
    const file = await open(ballast, 'a');
    const fillUp = async () => {
      while (await file.write(BLOCK).catch(() => false));
    };
    await fillUp();
    // Traffic of its own, since filling can outlast the round's.
    const flowing = stage.flow(forMs);
    // Again and again, since the servers free a little as they go.
    for (const endAt = Date.now() + forMs; Date.now() < endAt; await sleep(100)) await fillUp();
    await file.close();
    rmSync(ballast);
    await flowing;
  },
};

const BLOCK = Buffer.alloc(4 << 20);
export const receiptsBehindCuts: number[] = [];

export async function inflict(stage: Stage, fault: Fault) {
  await sleep(fault.atMs);
  await ACTIONS[fault.action](stage, fault);
}

const KINDS: Pick<Fault, 'action' | 'target'>[] = [
  ...PROCESSES.flatMap((target) => (['kill', 'freeze'] as const).map((action) => ({ action, target }))),
  { action: 'restart', target: 'postgres' },
  { action: 'restart', target: 'temporal' },
  { action: 'wipe', target: 'temporal' },
  { action: 'cut', target: 'carrier' },
  { action: 'stall', target: 'carrier' },
];

/** About what a round takes, with its recovery. */
const ROUND_S = 12;

/**
 * Rounds of faults that overlap, each on another target. Every kind comes once before any comes again. The short run
 * is one such deck, in as few rounds as it fits; a long one has one to three faults a round.
 */
export function scheduleOf(seed: number, minutes: number, canFillDisk: boolean): Fault[][] {
  const kinds = canFillDisk ? [...KINDS, { action: 'fill', target: 'disk' } as const] : KINDS;
  const random = seededRandom(seed);
  const between = (min: number, max: number) => min + Math.floor(random() * (max - min + 1));
  const shuffled = () =>
    kinds
      .map((kind) => ({ kind, place: random() }))
      .sort((a, b) => a.place - b.place)
      .map(({ kind }) => kind);

  const rounds: Fault[][] = [];
  let deck = shuffled();
  while (minutes ? rounds.length * ROUND_S < minutes * 60 : deck.length > 0) {
    const round: Fault[] = [];
    const size = minutes ? between(1, 3) : 4;
    // Temporal has the most kinds, so in the short run they go first.
    if (!minutes) deck.sort((a, b) => Number(b.target === 'temporal') - Number(a.target === 'temporal'));
    for (const kind of [...deck]) {
      if (round.length === size || round.some(({ target }) => clashes(target, kind.target))) continue;
      deck = deck.filter((other) => other !== kind);
      round.push({
        ...kind,
        copy: between(0, 1),
        atMs: between(300, 2000),
        forMs: between(1500, minutes ? 12_000 : 6000),
      });
    }
    rounds.push(round);
    if (minutes && deck.length === 0) deck = shuffled();
  }
  return rounds;
}

/** The launcher records its children's pids on the disk, so while that is full they cannot be aimed at. */
function clashes(one: Fault['target'], other: Fault['target']) {
  return one === other || ([one, other].includes('disk') && ![one, other].includes('carrier'));
}

export function describeRound(round: Fault[]) {
  const lasts = ({ action, forMs }: Fault) => (['freeze', 'stall', 'fill'].includes(action) ? ` for ${forMs} ms` : '');
  return round
    .map((fault) => `${fault.action} ${fault.target}/${fault.copy} at ${fault.atMs} ms${lasts(fault)}`)
    .join(', ');
}
