import type { SendBill } from './bills';
import type { Carrier } from './carrier';
import type { Run } from './run';

const SINGLE_CONNECTIONS = 64;
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

/** Makes `count` requests as fast as they are answered. */
export async function flood(
  run: Run,
  count: number,
  send: (index: number) => Promise<void>,
  connections = SINGLE_CONNECTIONS,
): Promise<void> {
  let next = 0;
  const keepSending = async (): Promise<void> => {
    while (next < count) {
      run.signal.throwIfAborted();
      await send(next++);
    }
  };
  await Promise.all(Array.from({ length: connections }, keepSending));
}

export interface Trickle {
  first: number;
  count: number;
  perSecond: number;
}

/** Sends bills by the clock, whether earlier ones are answered or not. Gives each one's ms from request to wire. */
export async function trickle(
  run: Run,
  carrier: Carrier,
  send: SendBill,
  { first, count, perSecond }: Trickle,
): Promise<number[]> {
  const start = performance.now();
  const sentAt: number[] = [];
  const replies: Promise<void>[] = [];
  for (let index = 0; index < count; index++) {
    // Each falls at another point of its slot, so that the requests cannot keep step with a timer of the server's.
    const slot = index + ((index * GOLDEN_RATIO) % 1);
    await run.sleep(start + (slot * 1000) / perSecond - performance.now());
    sentAt.push(performance.now());
    const reply = send(first + index);
    // A refusal is raised below.
    reply.catch(() => undefined);
    replies.push(reply);
  }
  await Promise.all(replies);

  const arrived = (): number[] => sentAt.flatMap((_, index) => carrier.arrivals.get(first + index) ?? []);
  await run.reach('submits', count, () => arrived().length, 100);
  return arrived().map((at, index) => at - (sentAt[index] ?? NaN));
}
