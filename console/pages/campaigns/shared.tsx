import { api, StatusTag, type Tone } from '../../kit';
import { campaignStatusText, t, type Campaign } from './texts';

export const TONES: Record<Campaign['status'], Tone> = {
  draft: 'idle',
  scheduled: 'waiting',
  running: 'busy',
  paused: 'warn',
  completed: 'good',
  canceled: 'idle',
};

export interface Props {
  campaign: Campaign;
}

export const BACK = { to: '/campaigns', label: t('title') };

export const at = ({ id }: Pick<Campaign, 'id'>) => ({ params: { path: { id } } });

export const hasEnded = ({ status }: Campaign): boolean => status === 'completed' || status === 'canceled';

/** Those that have yet to leave. */
export const waitingIn = ({ byStatus }: Campaign): number => byStatus.queued + byStatus.scheduled;

/** A draft that has no list yet gives a 404, which is no error here. */
export const useList = (campaign: Campaign) => api.useQuery('get', '/v1/campaigns/{id}/recipients', at(campaign)).data;

export function CampaignStatus({ campaign: { status } }: Props) {
  return <StatusTag tone={TONES[status]}>{campaignStatusText(status)}</StatusTag>;
}
