// What is known of a number, as both the lists and its own panel show it.
import type { ReactNode } from 'react';
import { carrierText, common, formatCount, reasonText, StatusTag, Time } from '../../kit';
import type { Known } from './actions';
import { t } from './texts';

function Standing({ blocked, barred, failedAt }: Known) {
  return (
    <span className="row">
      {blocked && <StatusTag tone="bad">{t('isBlocked')}</StatusTag>}
      {barred && <StatusTag tone="bad">{t('isBarred')}</StatusTag>}
      {failedAt && !barred && <StatusTag tone="warn">{t('isFailing')}</StatusTag>}
      {!blocked && !barred && !failedAt && <StatusTag tone="good">{t('isFine')}</StatusTag>}
    </span>
  );
}

const fact = (title: string, of: (known: Known) => ReactNode) => ({ title, of });

export const FACTS = {
  standing: fact(common('status'), (known) => <Standing {...known} />),
  carrier: fact(common('carrier'), ({ servedBy }) => (servedBy ? carrierText(servedBy) : t('unknownCarrier'))),
  lastCause: fact(t('lastCause'), ({ failures }) => failures.length > 0 && reasonText(failures.at(-1)!.cause)),
  failures: fact(t('failures'), ({ failures }) =>
    formatCount(failures.reduce((sum, month) => sum + month.failures, 0)),
  ),
  failedAt: fact(t('lastFailure'), ({ failedAt }) => failedAt && <Time at={failedAt} />),
  barredAt: fact(t('barredAt'), ({ barredAt }) => barredAt && <Time at={barredAt} />),
  liftedAt: fact(t('liftedAt'), ({ liftedAt }) => liftedAt && <Time at={liftedAt} />),
  answer: fact(t('answer'), ({ answer }) => answer && (answer === 'in_service' ? t('inService') : reasonText(answer))),
  note: fact(t('note'), ({ note }) => note && <div style={{ maxWidth: 420, overflowWrap: 'anywhere' }}>{note}</div>),
};
export type Fact = keyof typeof FACTS;
