import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

/** A pid is reused, after a reboot above all. With the moment of its start, it names one process for ever. */
export interface ProcessId {
  pid: number;
  start: string;
}

interface Start {
  /** Unaffected by changes to the clock, and safe in a file name. */
  token: string;
  epochMs: number;
}

/** /proc counts in hundredths of a second, whatever the kernel's own tick. */
const TICK_MS = 10;

function startFromProc(pid: number): Start | undefined {
  let stat: string;
  try {
    stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  } catch {
    return undefined;
  }
  // The command's name comes first, in brackets, and may itself hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (fields[0] === 'Z' || fields[0] === 'X') return undefined;
  const ticks = Number(fields[19]);
  const boot = readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').slice(0, 8);
  const bootSeconds = Number(/^btime (\d+)/m.exec(readFileSync('/proc/stat', 'utf8'))?.[1]);
  return { token: `${boot}.${ticks}`, epochMs: bootSeconds * 1000 + ticks * TICK_MS };
}

function startFromPs(pid: number): Start | undefined {
  const { stdout } = spawnSync('/bin/ps', ['-o', 'stat=', '-o', 'lstart=', '-p', String(pid)], {
    encoding: 'utf8',
    env: { LC_ALL: 'C', TZ: 'UTC' },
  });
  const [state, ...date] = stdout.trim().split(/\s+/);
  if (!state || state.startsWith('Z')) return undefined;
  const epochMs = Date.parse(`${date.join(' ')} UTC`);
  return { token: String(epochMs), epochMs };
}

/** Undefined when there is no such process, or only its zombie. */
export function startOf(pid: number): Start | undefined {
  return process.platform === 'linux' ? startFromProc(pid) : startFromPs(pid);
}

export function identify(pid: number): ProcessId | undefined {
  const start = startOf(pid);
  return start && { pid, start: start.token };
}

export function ownId(): ProcessId {
  const id = identify(process.pid);
  if (!id) throw new Error('cannot read the process table');
  return id;
}

export function isRunning({ pid, start }: ProcessId): boolean {
  const found = startOf(pid);
  return found !== undefined && found.token === start;
}
