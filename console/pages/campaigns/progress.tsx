import { Card, Descriptions, Form, Radio } from 'antd';
import { useEffect, useRef, useState } from 'react';
import { Link } from 'react-router';
import {
  api,
  Causes,
  common,
  Download,
  formatDuration,
  formatShare,
  formatTime,
  http,
  Loaded,
  Page,
  STATUS_TONES,
  StatusBar,
  STATUSES,
  statusText,
  Tile,
  Time,
  useCategoryName,
  WorkflowLink,
} from '../../kit';
import { DraftButton } from './draft-dialog';
import { Reschedule } from './schedule';
import { at, BACK, CampaignStatus, hasEnded, useList, waitingIn, type Props } from './shared';
import { Steering } from './steering';
import { t, waitText, type Campaign } from './texts';

const WATCH_MS = { least: 5000, most: 60_000 };
const GROUPS = ['rest', 'reached'] as const;

/** By its pace or the channels' rates at first, and by what is seen to leave once enough has. */
function useTimeLeft(campaign: Campaign): number | undefined {
  const {
    status,
    waitingFor,
    recipients,
    ratePerSecond,
    byStatus: { queued },
  } = campaign;
  const isSending = status === 'running' && [undefined, 'room', 'pace', 'outcomes'].includes(waitingFor);
  const expected = useList(campaign).data?.expectedSeconds;
  const seen = useRef<{ at: number; queued: number }[]>([]);
  const [msEach, setMsEach] = useState<number>();
  useEffect(() => void (seen.current = []), [isSending, ratePerSecond]);
  useEffect(() => {
    const now = performance.now();
    seen.current = [...seen.current.filter(({ at }) => now - at < WATCH_MS.most), { at: now, queued }];
    const first = seen.current[0]!;
    const isEnough = now - first.at >= WATCH_MS.least && first.queued - queued >= 20;
    setMsEach(isEnough ? (now - first.at) / (first.queued - queued) : undefined);
  }, [queued, isSending, ratePerSecond]);
  const each = msEach ?? (expected === undefined ? undefined : (expected * 1000) / recipients);
  return isSending && queued > 0 && each !== undefined ? Math.max(1000, queued * each) : undefined;
}

function Summary({ campaign }: Props) {
  const { recipients, byStatus, waitingFor, nextAt, skipped } = campaign;
  const done = recipients - waitingIn(campaign);
  const left = useTimeLeft(campaign);
  const notes = [
    waitingFor && waitText(waitingFor),
    nextAt && formatTime(nextAt),
    left && t('left', { time: formatDuration(left) }),
  ];
  return (
    <Card>
      <div className="summary">
        <span>
          <b>{formatShare(recipients ? done / recipients : 1)}</b>
          <span className="muted">{t('handed', { done, all: recipients })}</span>
        </span>
        <span>{notes.filter(Boolean).join(' · ')}</span>
      </div>
      <StatusBar byStatus={byStatus} height={10} />
      {skipped > 0 && <small className="muted">{t('skipped', { n: skipped })}</small>}
    </Card>
  );
}

function FollowUp({ campaign }: Props) {
  const more = (
    <Form.Item name="to" label={t('followUpTo')} initialValue="rest">
      <Radio.Group options={GROUPS.map((value) => ({ value, label: t(value) }))} />
    </Form.Item>
  );
  return (
    <DraftButton<{ to: (typeof GROUPS)[number] }>
      from={campaign}
      more={more}
      ok={t('create')}
      save={(body) => http.POST('/v1/campaigns/{id}/follow-up', { ...at(campaign), body })}
    >
      {t('followUp')}
    </DraftButton>
  );
}

function Details({ campaign }: Props) {
  const { text, template, createdBy, approvedBy, sendAt, startedAt, endedAt, ratePerSecond, follows } = campaign;
  const items = [
    { label: t('createdBy'), children: createdBy },
    { label: t('approvedBy'), children: approvedBy },
    { label: t('template'), children: template },
    { label: t('pace'), children: ratePerSecond ?? t('fullSpeed') },
    { label: t(sendAt ? 'sendAt' : 'started'), children: <Time at={sendAt ?? startedAt} /> },
    { label: t('ended'), children: endedAt && <Time at={endedAt} /> },
    { label: t('follows'), children: follows && <Link to={`/campaigns/${follows}`}>{t('earlier')}</Link> },
  ];
  return (
    <Card title={t('details')} extra={!hasEnded(campaign) && <Reschedule campaign={campaign} />}>
      <div className="stack">
        <div className="bubble">{text}</div>
        <Descriptions
          size="small"
          column={1}
          colon={false}
          styles={{ label: { width: 150 } }}
          items={items.filter(({ children }) => children)}
        />
      </div>
    </Card>
  );
}

export function Progress({ campaign }: Props) {
  const { id, name, category, byStatus, workflowId } = campaign;
  const sums = api.useQuery(
    'get',
    '/v1/stats/breakdown',
    { params: { query: { campaign: id } } },
    { refetchInterval: 5000 },
  );
  const categoryName = useCategoryName();
  const actions = (
    <>
      <WorkflowLink id={workflowId} />
      <Download path="/v1/campaigns/{id}/report" params={{ id }}>
        {t('report')}
      </Download>
      {hasEnded(campaign) ? <FollowUp campaign={campaign} /> : <Steering campaign={campaign} />}
    </>
  );
  return (
    <Page
      title={name}
      back={BACK}
      tag={<CampaignStatus campaign={campaign} />}
      hint={categoryName(category)}
      actions={actions}
    >
      <Summary campaign={campaign} />
      <div className="tiles" role="group" aria-label={common('status')}>
        {STATUSES.map((status) => (
          <Tile
            key={status}
            label={statusText(status)}
            value={byStatus[status]}
            tone={
              byStatus[status] > 0 && (status === 'delivered' || status === 'failed') ? STATUS_TONES[status] : undefined
            }
            to={`/messages?campaign=${id}&status=${status}`}
          />
        ))}
      </div>
      <div className="columns">
        <Details campaign={campaign} />
        <Card title={t('causes')}>
          <Loaded query={sums}>
            {({ items }) => <Causes causes={items[0]?.causes ?? {}} empty={t('noFailures')} />}
          </Loaded>
        </Card>
      </div>
    </Page>
  );
}
