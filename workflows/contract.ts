// The names by which workflows are found from outside. This file loads nothing, so any process can use it.
import type { Priority } from '../core/domain/names';
import type { Story } from '../core/domain/story';

export const TASK_QUEUES = {
  messages: 'postrider-messages',
  /** High-priority messages and channels, which must not wait behind a bill run's timers. */
  urgent: 'postrider-urgent',
  campaigns: 'postrider-campaigns',
  /** The steps of pipelines, whose workflows share the campaigns' queue. */
  steps: 'postrider-steps',
  gateways: 'postrider-gateways',
  /** Long activities that look after the data. */
  upkeep: 'postrider-upkeep',
};

export const messageTaskQueue = (priority: Priority): string =>
  priority === 'high' ? TASK_QUEUES.urgent : TASK_QUEUES.messages;

export const messageWorkflowId = (id: string): string => `message-${id}`;
export const campaignWorkflowId = (id: string): string => `campaign-${id}`;
export const runWorkflowId = (id: string, round: number): string => `run-${id}${round > 1 ? `-${round}` : ''}`;
export const pipelineScheduleId = (name: string): string => `pipeline-${name}`;
export const inboundWorkflowId = (id: string): string => `inbound-${id}`;
export const channelWorkflowId = (name: string): string => `channel-${name}`;

/** The id of the monthly review's schedule, and the start of its workflows' ids. */
export const NUMBER_REVIEW = 'number-review';

/** The id of the archiving schedule, and of the workflow that does what an operator has asked for. */
export const ARCHIVES = 'archives';

export const SIGNALS = {
  cancel: 'cancel',
  /** The message's row has news. It is only a hint: the workflow reads the row. */
  outcome: 'outcome',
  pause: 'pause',
  resume: 'resume',
  /** A campaign's row or the settings have changed. Only a hint, too. */
  review: 'review',
};

export interface MessageInput {
  id: string;
  category: string;
  /** As the row stood at the start, which spares the first read. */
  story: Story;
}
