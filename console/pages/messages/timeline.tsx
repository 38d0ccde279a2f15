import { Fragment, type CSSProperties, type ReactNode } from 'react';
import { COLORS, formatDuration, reasonText, STATUS_TONES, statusText, Time, type Message, type Tone } from '../../kit';
import { partText, t, waitText } from './texts';

type Attempt = Message['attempts'][number];
type Receipt = NonNullable<Attempt['parts'][number]['receipt']>;

interface StepProps {
  tone: Tone;
  title: string;
  at?: string;
  /** It has yet to happen. */
  ahead?: boolean;
  children?: ReactNode;
}

function Step({ tone, title, at, ahead, children }: StepProps) {
  return (
    <li className={ahead ? 'ahead' : undefined} style={{ '--tone': COLORS[tone] } as CSSProperties}>
      <div className="head">
        <b>{title}</b>
        <span className="muted">{at && <Time at={at} />}</span>
      </div>
      <div className="muted">{children}</div>
    </li>
  );
}

function meaningOf({ state }: Receipt, { cause, outcome }: Attempt): [Tone, string] {
  if (state === 'delivered') return ['good', t('receiptDelivered')];
  if (state === 'intermediate') return ['busy', t('receiptIntermediate')];
  if (state !== 'failed') return ['warn', t('receiptUnknown')];
  return [
    'bad',
    t('receiptFailed', { cause: outcome === 'failed' ? reasonText(cause ?? 'unclassified') : t('notDelivered') }),
  ];
}

function AttemptSteps({ attempt }: { attempt: Attempt }) {
  const { number, channel, submittedAt, outcome, parts } = attempt;
  const partName = (at: number): string => (parts.length > 1 ? t('part', { n: at + 1, of: parts.length }) : '');
  return (
    <>
      <Step tone={outcome === 'refused' ? 'bad' : 'busy'} title={t('attempt', { number, channel })} at={submittedAt}>
        {parts.map(({ state, carrierId: id, code }, at) => (
          <div key={at}>
            {partName(at)}
            {[partText(state), id && t('carrierId', { id }), code && t('code', { code })].filter(Boolean).join(' · ')}
          </div>
        ))}
      </Step>
      {parts.map(({ receipt }, at) => {
        if (!receipt) return <Fragment key={at} />;
        const [tone, title] = meaningOf(receipt, attempt);
        return (
          <Step key={at} tone={tone} title={title} at={receipt.at}>
            <details>
              <summary title={t('raw')}>
                {partName(at)}
                {[receipt.stat, receipt.error].filter(Boolean).join(' / ') || t('raw')}
              </summary>
              <span className="mono">{receipt.raw}</span>
            </details>
          </Step>
        );
      })}
      {outcome === 'unconfirmed' && <Step tone="warn" title={t('silence')} />}
    </>
  );
}

function LastStep({ message: { status, reason, waitingFor, nextAt, createdAt, deliveredAt } }: { message: Message }) {
  const why = reason && reasonText(reason);
  if (waitingFor)
    return (
      <Step ahead tone="waiting" title={waitText(waitingFor)} at={nextAt}>
        {why}
      </Step>
    );
  const title = deliveredAt
    ? t('deliveredIn', { time: formatDuration(Date.parse(deliveredAt) - Date.parse(createdAt)) })
    : statusText(status);
  return (
    <Step tone={STATUS_TONES[status]} title={title}>
      {why}
    </Step>
  );
}

export function Timeline({ message }: { message: Message }) {
  return (
    <ol className="steps" aria-label={t('timeline')}>
      <Step tone="idle" title={t('accepted', { client: message.client })} at={message.createdAt} />
      {message.attempts.map((attempt) => (
        <AttemptSteps key={attempt.number} attempt={attempt} />
      ))}
      <LastStep message={message} />
    </ol>
  );
}
