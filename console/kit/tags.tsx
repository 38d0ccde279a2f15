import type { ReactNode } from 'react';
import type { Item, Reply } from './api';
import { defineTexts } from './texts';
import { COLORS, type Tone } from './theme';

export function StatusTag({ tone, children }: { tone: Tone; children: ReactNode }) {
  return (
    <span className="status" style={{ '--tone': COLORS[tone] } as React.CSSProperties}>
      {children}
    </span>
  );
}

export type Message = Reply<'/v1/messages/{id}'>;
export type Status = Message['status'];

export const STATUS_TONES: Record<Status, Tone> = {
  delivered: 'good',
  failed: 'bad',
  sent: 'busy',
  queued: 'warn',
  scheduled: 'waiting',
  canceled: 'idle',
};
export const STATUSES = Object.keys(STATUS_TONES) as Status[];

export const statusText = defineTexts<Status>({
  scheduled: ['Scheduled', '待发送'],
  queued: ['Queued', '排队中'],
  sent: ['Sent', '已发送'],
  delivered: ['Delivered', '已送达'],
  failed: ['Failed', '失败'],
  canceled: ['Canceled', '已取消'],
});

export function MessageStatus({ status }: { status: Status }) {
  return <StatusTag tone={STATUS_TONES[status]}>{statusText(status)}</StatusTag>;
}

type ChannelStateName = Item<'/v1/channels'>['state'];

const CHANNEL_TONES: Record<ChannelStateName, Tone> = {
  up: 'good',
  blocked: 'warn',
  draining: 'busy',
  paused: 'idle',
  faulted: 'bad',
  down: 'bad',
};

const channelText = defineTexts<ChannelStateName>({
  up: ['Up', '正常'],
  blocked: ['Backed up', '拥堵'],
  draining: ['Draining', '排空中'],
  paused: ['Paused', '已暂停'],
  faulted: ['Refused by carrier', '被运营商拒绝'],
  down: ['Down', '已断开'],
});

export function ChannelState({ state }: { state: ChannelStateName }) {
  return <StatusTag tone={CHANNEL_TONES[state]}>{channelText(state)}</StatusTag>;
}

export type Carrier = NonNullable<Message['carrier']>;
export const CARRIERS: Carrier[] = ['mobile', 'unicom', 'telecom', 'broadnet'];

export const carrierText = defineTexts<Carrier>({
  mobile: ['China Mobile', '中国移动'],
  unicom: ['China Unicom', '中国联通'],
  telecom: ['China Telecom', '中国电信'],
  broadnet: ['China Broadnet', '中国广电'],
});

export const priorityText = defineTexts<Item<'/v1/categories'>['priority']>({
  high: ['High', '高'],
  medium: ['Medium', '中'],
  low: ['Low', '低'],
});
