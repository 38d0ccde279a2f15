import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { http, orNull, StatusTag, type Tone } from '../../kit';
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

/** Read again with each revision, which a colleague can make. Null for a draft that has no list yet. */
export const useList = (campaign: Campaign) =>
  useQuery({
    queryKey: ['list', campaign.id, campaign.revision],
    queryFn: () => orNull(404, http.GET('/v1/campaigns/{id}/recipients', at(campaign))),
    placeholderData: keepPreviousData,
  });

export function CampaignStatus({ campaign: { status } }: Props) {
  return <StatusTag tone={TONES[status]}>{campaignStatusText(status)}</StatusTag>;
}
