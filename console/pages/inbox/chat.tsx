import { LeftOutlined } from '@ant-design/icons';
import { useInfiniteQuery } from '@tanstack/react-query';
import { Button } from 'antd';
import { Link } from 'react-router';
import {
  common,
  http,
  isMasked,
  Loaded,
  MessageStatus,
  NumberLink,
  StatusTag,
  Time,
  useCategoryName,
  type Closable,
  type Item,
} from '../../kit';
import { OUTCOME_TONES, outcomeText, t, type Outcome } from './texts';

const PATH = '/v1/inbound/{id}/conversation';

export const BUILT_IN: Record<string, string> = { _stop: t('stop'), _start: t('start'), _doubted: t('doubted') };

export function OutcomeTag({ outcome }: { outcome: Outcome | null }) {
  return (
    <StatusTag tone={outcome ? OUTCOME_TONES[outcome] : 'busy'}>
      {outcome ? outcomeText(outcome) : t('answering')}
    </StatusTag>
  );
}

function Line({ line }: { line: Item<typeof PATH> }) {
  const categoryName = useCategoryName();
  return (
    <div className={line.direction === 'in' ? 'line' : 'line own'}>
      <div className="bubble">{line.text}</div>
      <small className="row muted">
        <Time at={line.at} />
        {line.direction === 'in' ? (
          <>
            {line.keyword && <span>{BUILT_IN[line.keyword] ?? line.keyword}</span>}
            {line.incomplete && <StatusTag tone="warn">{t('incomplete')}</StatusTag>}
            {line.outcome !== 'answered' && <OutcomeTag outcome={line.outcome} />}
            {line.error}
          </>
        ) : (
          <>
            <Link to={`/messages/${line.id}`}>{categoryName(line.category)}</Link>
            <MessageStatus status={line.status} />
          </>
        )}
      </small>
    </div>
  );
}

/** Both directions, for the sender of the text `id`. */
export function Chat({ id, close }: Closable & { id: string }) {
  const query = useInfiniteQuery({
    queryKey: [PATH, id],
    initialPageParam: undefined as string | undefined,
    queryFn: async ({ pageParam: cursor }) =>
      (await http.GET(PATH, { params: { path: { id }, query: { cursor, limit: 30 } } })).data!,
    getNextPageParam: ({ nextCursor }) => nextCursor,
    refetchInterval: 3000,
  });
  const number = query.data?.pages[0]?.number;
  return (
    <>
      <header className="row">
        <Button
          type="text"
          className="to-list"
          icon={<LeftOutlined aria-hidden />}
          aria-label={common('back')}
          onClick={close}
        />
        <h2>{number && <NumberLink number={number} />}</h2>
        {number && !isMasked(number) && (
          <>
            <Link to={`/inbox/subscriptions?number=${encodeURIComponent(number)}`}>{t('subscriptions')}</Link>
            <Link to={`/messages?to=${encodeURIComponent(number)}`}>{t('allMessages')}</Link>
          </>
        )}
      </header>
      <Loaded query={query}>
        {({ pages }) => (
          <div className="lines" role="log" aria-label={t('conversations')} tabIndex={0}>
            <div>
              {query.hasNextPage && (
                <Button type="link" loading={query.isFetchingNextPage} onClick={() => void query.fetchNextPage()}>
                  {t('earlier')}
                </Button>
              )}
              {pages
                .flatMap(({ items }) => items)
                .reverse()
                .map((line) => (
                  <Line key={line.id} line={line} />
                ))}
            </div>
          </div>
        )}
      </Loaded>
    </>
  );
}
