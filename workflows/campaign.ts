import {
  CancellationScope,
  condition,
  continueAsNew,
  defineQuery,
  defineSignal,
  proxyActivities,
  proxyLocalActivities,
  setCurrentDetails,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import type { CampaignActivities } from '../activities/campaign';
import type { CampaignProgress, Steering } from '../core/domain/campaign';
import { SIGNALS } from './contract';

const retry = { initialInterval: '250ms', maximumInterval: '5s' } as const;
const { releasePages } = proxyActivities<CampaignActivities>({
  startToCloseTimeout: '5m',
  heartbeatTimeout: '5s',
  retry,
});
// Local, so that stopping waits for no free slot.
const { readProgress, steerCampaign } = proxyLocalActivities<CampaignActivities>({
  startToCloseTimeout: '30s',
  retry,
  localRetryThreshold: '2s',
});

/** How old the answer to a progress query can be while pages are released. */
const PROGRESS_EVERY = '5s';
const MAX_HISTORY_EVENTS = 300;

function describe({ status, recipients, released, byStatus, wait }: CampaignProgress): string {
  const counts = `${released} of ${recipients} released, ${byStatus.delivered} delivered, ${byStatus.failed} failed`;
  return `**${status}**: ${counts}${wait ? `; waiting for ${wait.for.replace('_', ' ')}` : ''}`;
}

/**
 * One campaign, from its start to its end. The activity reads the row and the rules and returns instants; this only
 * sleeps on them, and writes what an operator signals to the row.
 */
export async function campaign(input: { id: string; progress?: CampaignProgress }): Promise<CampaignProgress> {
  const { id } = input;
  let { progress } = input;
  const orders: Steering[] = [];
  let hasNews = false;
  for (const action of ['pause', 'resume', 'cancel'] as const) {
    setHandler(defineSignal(SIGNALS[action]), () => void orders.push(action), {
      description: `Asks the campaign to ${action}`,
    });
  }
  setHandler(defineSignal(SIGNALS.review), () => void (hasNews = true), { description: 'Reads the row again' });
  setHandler(defineQuery<CampaignProgress | undefined>('progress'), () => progress);
  const scope = CancellationScope.current();
  scope.cancelRequested.catch(() => orders.push('cancel'));

  /** Obeys orders while pages are released. The activity finds them in the row, before its next page. */
  async function release(): Promise<CampaignProgress> {
    let isDone = false;
    const releasing = releasePages(id);
    void Promise.allSettled([releasing]).then(() => (isDone = true));
    for (;;) {
      while (!(await condition(() => isDone || orders.length > 0, PROGRESS_EVERY))) {
        progress = await readProgress(id);
        setCurrentDetails(describe(progress));
      }
      const action = orders.shift();
      if (!action) return releasing;
      await steerCampaign(id, action);
      hasNews = true;
    }
  }

  // Temporal's own cancellation must end in the row too, so it may not cut anything short.
  const last = await CancellationScope.nonCancellable(async () => {
    for (;;) {
      hasNews = false;
      progress = await release();
      setCurrentDetails(describe(progress));
      const { status, wait } = progress;
      if (status === 'completed' || status === 'canceled') return progress;

      const interrupted = (): boolean => hasNews || orders.length > 0;
      if (wait && wait.until === undefined) await condition(interrupted);
      else if (wait?.until && wait.until > Date.now())
        await condition(interrupted, wait.until - Date.now(), { summary: wait.for });
      // A new run would know neither the orders nor that Temporal was asked to cancel.
      const isSettled = orders.length === 0 && !scope.consideredCancelled;
      if (isSettled && workflowInfo().historyLength > MAX_HISTORY_EVENTS) {
        await continueAsNew<typeof campaign>({ id, progress });
      }
    }
  });
  if (scope.consideredCancelled) await scope.cancelRequested;
  return last;
}
