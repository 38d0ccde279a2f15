import type { ButtonProps } from 'antd';
import { ActionButton } from './actions';
import { http, type Item } from './api';
import { defineTexts } from './texts';

export type Channel = Item<'/v1/channels'>;

const t = defineTexts({
  pause: ['Pause', '暂停'],
  resume: ['Resume', '恢复'],
  pauseTitle: ['Pause {name}?', '暂停通道 {name}？'],
  moves: [
    'Its waiting messages move to other channels, or wait until there is one.',
    '排队中的短信将转到其他通道；没有可用通道时继续等待。',
  ],
});

export const QUEUE_MOVES = t('moves');

export const queuedIn = ({ queue }: Channel): number => queue.high + queue.medium + queue.low;

/** Pauses or resumes. */
export function ChannelSwitch({ channel, ...button }: ButtonProps & { channel: Channel }) {
  const { name, paused, draining } = channel;
  const action = paused || draining ? 'resume' : 'pause';
  const question = { title: t('pauseTitle', { name }), detail: QUEUE_MOVES, count: queuedIn(channel) };
  return (
    <ActionButton
      {...button}
      confirm={action === 'pause' ? question : undefined}
      run={() => http.POST(`/v1/channels/{name}/${action}`, { params: { path: { name } } })}
    >
      {t(action)}
    </ActionButton>
  );
}
