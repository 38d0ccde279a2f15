// Shows a pipeline's run to a person.
import { setTimeout as sleep } from 'node:timers/promises';
import type { RunHeadView, RunView } from '../api/run-view';
import type { ApiClient } from './client';
import { bar, plain } from './output';

type StepView = RunView['steps'][number];

const BAR_WIDTH = 16;
const TROUBLES_SHOWN = 10;
const LOOK_EVERY_MS = 250;

export const runPath = (id: string): string => `/v1/runs/${encodeURIComponent(id)}`;

function timeOf(ms: number | undefined): string {
  if (ms === undefined) return '';
  return ms < 60_000
    ? `${(ms / 1000).toFixed(1)}s`
    : `${Math.floor(ms / 60_000)}m${String(Math.floor(ms / 1000) % 60).padStart(2, '0')}s`;
}

function progressOf({ parallel, byStatus }: StepView): string {
  const total = Object.values(byStatus).reduce((sum, count) => sum + count, 0);
  if (parallel === undefined || total === 0) return '';
  const done = byStatus.succeeded ?? 0;
  return `${bar(done / total, BAR_WIDTH)} ${done}/${total}`;
}

function stepLines(step: StepView, nameWidth: number): string[] {
  const { name, status, durationMs, parallel, units } = step;
  const message = step.message ?? (parallel === undefined ? units[0]?.message : undefined);
  const head = [name.padEnd(nameWidth), status.padEnd(9), timeOf(durationMs).padStart(7), progressOf(step), message];
  const troubles = units
    .filter((unit) => unit.status === 'failed' || unit.status === 'unknown')
    .slice(0, TROUBLES_SHOWN)
    .map(({ row, status, code, message }) => {
      const values = Object.entries(row).map(([column, value]) => `${column}=${JSON.stringify(value)}`);
      return `      ${[...values, status].join(' ')}${code === undefined ? '' : `, code ${code}`}: ${message ?? ''}`;
    });
  return [`  ${head.filter(Boolean).join('  ')}`.trimEnd(), ...troubles];
}

export const runLine = ({ id, pipeline = 'one-off', dataDate, status }: RunHeadView): string =>
  `${id}  ${dataDate}  ${status.padEnd(9)}  ${pipeline}`;

function adviceFor({ id, status, steps }: RunView): string[] {
  const changed = steps.filter(({ report }) => report?.changesCampaign);
  const doubt = steps.some((step) => step.status === 'failed' && step.byStatus.unknown) ? ' --unknown rerun|done' : '';
  return [
    ...(status === 'failed' ? [`To go on: postrider pipeline resume ${id}${doubt}`] : []),
    ...(steps.some((step) => step.status === 'waiting' && step.report)
      ? [`To send it: postrider pipeline approve ${id}`]
      : []),
    ...changed.map(({ name }) => `To send the rows held back: postrider pipeline send-changes ${id} ${name}`),
  ];
}

export function describeRun(run: RunView): string {
  const nameWidth = Math.max(...run.steps.map(({ name }) => name.length));
  const reason = run.steps.some(({ message }) => message === run.reason) ? [] : (run.reason ?? []);
  return [
    runLine(run),
    ...run.steps.flatMap((step) => stepLines(step, nameWidth)),
    ...[reason].flat(),
    ...adviceFor(run),
  ]
    .map(plain)
    .join('\n');
}

/** Redraws the run in place on a terminal; elsewhere, writes a line when a step's status changes. */
function progressWriter(): { show(run: RunView): void; clear(): void } {
  const { stderr } = process;
  const told = new Set<string>();
  let drawn = 0;
  const erase = (): string => (drawn > 0 ? `\x1b[${drawn}F\x1b[J` : '');
  return {
    show(run) {
      if (stderr.isTTY) {
        const lines = describeRun(run)
          .split('\n')
          .slice(0, Math.max((stderr.rows || Infinity) - 1, 1));
        // With wrapping off, a line is one row however wide its characters are.
        stderr.write(`${erase()}\x1b[?7l${lines.join('\n')}\n\x1b[?7h`);
        drawn = lines.length;
        return;
      }
      const steps = run.steps
        .filter(({ status }) => status !== 'pending')
        .map(({ name, status }) => `${name}: ${status}`);
      for (const line of [`Run ${run.id}`, ...steps, ...adviceFor(run).filter(() => !run.endedAt)]) {
        if (!told.has(line)) stderr.write(`${line}\n`);
        told.add(line);
      }
    },
    clear: () => void stderr.write(erase()),
  };
}

/** Resolves when the run has ended. It outlasts a restart of the API, as the run does. */
export async function followRun(client: ApiClient, id: string): Promise<RunView> {
  const progress = progressWriter();
  for (; ; await sleep(LOOK_EVERY_MS)) {
    const run = await client.poll<RunView>(runPath(id));
    if (run?.endedAt) {
      progress.clear();
      return run;
    }
    if (run) progress.show(run);
  }
}
