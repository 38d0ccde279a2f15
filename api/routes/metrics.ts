import { collectDefaultMetrics, Counter, Gauge, Registry } from 'prom-client';
import { ALERT_KINDS } from '../../core/domain/alert-rules';
import { priorityOfRank } from '../../core/domain/lane';
import { STATUSES } from '../../core/domain/message';
import { PRIORITIES } from '../../core/domain/names';
import type { Core } from '../../core/services/core';
import { readOpenAlerts } from '../../core/store/alerts';
import { raiseCounters, readWaiting } from '../../core/store/metrics';
import { readTotals } from '../../core/store/tallies';
import { channelStatusSchema, readChannelStatuses } from '../channel-view';
import { route } from '../route';

/** Made afresh for each scrape, so that a removed channel leaves nothing behind. */
async function readPlatformMetrics(core: Core): Promise<Registry> {
  await core.cache.refresh();
  const [totals, channels, alerts, waiting] = await Promise.all([
    readTotals(core.db),
    readChannelStatuses(core),
    readOpenAlerts(core.db),
    readWaiting(core.slowDb),
  ]);
  const { messages: accepted, parts, resends, byStatus, unstarted } = totals;
  const counted = await raiseCounters(core.db, { accepted, delivered: byStatus.delivered, parts, resends });

  const registry = new Registry();
  const counter = (name: string, help: string): Counter =>
    new Counter({ name: `postrider_${name}_total`, help, registers: [registry] });
  const gauge = (name: string, help: string, ...labelNames: string[]): Gauge =>
    new Gauge({ name: `postrider_${name}`, help, labelNames, registers: [registry] });

  counter('messages_accepted', 'Messages accepted').inc(counted.accepted);
  counter('messages_delivered', 'Messages delivered').inc(counted.delivered);
  counter('parts', 'Parts submitted to carriers').inc(counted.parts);
  counter('resends', 'Attempts after the first').inc(counted.resends);
  gauge('workflow_backlog', 'Messages whose workflow has not started').set(unstarted);

  const messages = gauge('messages', 'Messages by their present status', 'status');
  for (const status of STATUSES) messages.set({ status }, byStatus[status]);
  const queue = gauge('queue', 'Attempts that are due and have not left', 'priority');
  for (const priority of PRIORITIES) queue.set({ priority }, 0);
  for (const row of waiting) queue.inc({ priority: priorityOfRank(row.rank) }, row.waiting);
  const open = gauge('alerts_open', 'Open alerts', 'kind');
  for (const kind of ALERT_KINDS) open.set({ kind }, alerts.filter((alert) => alert.kind === kind).length);

  const states = gauge('channel_state', '1 for the state that the channel is in', 'channel', 'state');
  const links = gauge('channel_links', 'Bound links', 'channel');
  const rate = gauge('channel_rate', 'Parts accepted a second, lately', 'channel');
  const limit = gauge('channel_rate_limit', 'The limit in force, which throttling lowers', 'channel');
  const queued = gauge('channel_queue', 'Attempts that wait on the channel', 'channel', 'priority');
  for (const [channel, status] of channels) {
    for (const state of channelStatusSchema.shape.state.options)
      states.set({ channel, state }, Number(state === status.state));
    links.set({ channel }, status.links);
    rate.set({ channel }, status.rate);
    if (status.rateLimit !== undefined) limit.set({ channel }, status.rateLimit);
    for (const priority of PRIORITIES) queued.set({ channel, priority }, status.queue[priority]);
  }
  return registry;
}

let ofProcess: Registry | undefined;

/** Begun by the first scrape, since they run timers that a process nobody watches can do without. */
function processMetrics(): Registry {
  if (!ofProcess) collectDefaultMetrics({ register: (ofProcess = new Registry()) });
  return ofProcess;
}

export const metricRoutes = [
  route({
    method: 'GET',
    path: '/metrics',
    summary: "The platform's figures, and this process's, for Prometheus",
    produces: 'text/plain',
    async handle({ core, response }) {
      const registry = Registry.merge([await readPlatformMetrics(core), processMetrics()]);
      const text = await registry.metrics();
      response.writeHead(200, { 'content-type': registry.contentType }).end(text);
    },
  }),
];
