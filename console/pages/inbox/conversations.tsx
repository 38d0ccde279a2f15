import { Card } from 'antd';
import { Link, useLocation, useSearchParams } from 'react-router';
import {
  api,
  common,
  formatPhone,
  formatTime,
  isMasked,
  Loaded,
  Nothing,
  optionsOf,
  Pager,
  SearchFilter,
  SelectFilter,
  useCan,
  useCursor,
  useFilters,
  useMe,
  type Item,
} from '../../kit';
import { BUILT_IN, Chat, OutcomeTag } from './chat';
import { Handset } from './handset';
import { OUTCOME_TONES, outcomeText, t, type Outcome } from './texts';

/** The hour today, and the day before that. */
function shortTime(at: string): string {
  const time = formatTime(at);
  return time.startsWith(formatTime(Date.now()).slice(0, 10)) ? time.slice(11, 16) : time.slice(0, 10);
}

function Entry({ text, current }: { text: Item<'/v1/inbound'>; current: boolean }) {
  const [params] = useSearchParams();
  const search = new URLSearchParams({ ...Object.fromEntries(params), text: text.id }).toString();
  return (
    <Link to={{ search }} state={useLocation().state as unknown} className="entry" aria-current={current}>
      <b>{formatPhone(text.from)}</b>
      <time className="muted" dateTime={text.at}>
        {shortTime(text.at)}
      </time>
      <span className="clip muted">{text.text}</span>
      {text.outcome !== 'answered' && <OutcomeTag outcome={text.outcome} />}
    </Link>
  );
}

export function Conversations() {
  const [{ text: chosen, number, keyword, outcome }, setFilters] = useFilters(['text', 'number', 'keyword', 'outcome']);
  // A filter finds single texts, which need not be their senders' latest.
  const latest = !keyword && !outcome ? 'true' : undefined;
  const query = api.useQuery(
    'get',
    '/v1/inbound',
    { params: { query: { number, keyword, outcome: outcome as Outcome, latest, cursor: useCursor(), limit: 30 } } },
    { refetchInterval: 3000 },
  );
  const rules = api.useQuery('get', '/v1/keywords').data?.items ?? [];
  const items = query.data?.items ?? [];
  // A search for a number opens its conversation.
  const open = chosen ?? (number ? items[0]?.id : undefined);
  const opened = api.useQuery('get', '/v1/inbound/{id}', { params: { path: { id: open ?? '' } } }, { enabled: !!open });
  const mayText = useCan('operator');
  const hasHandset = useMe().demo && mayText;
  return (
    <div className={`inbox ${hasHandset ? 'with-handset' : ''}`}>
      <Card className={`flush conversations ${open ? 'open' : ''}`}>
        <div className="senders">
          <div className="entry-filters">
            <SearchFilter name="number" label={common('number')} width="100%" resets={['text']} />
            <SelectFilter
              name="keyword"
              label={t('keyword')}
              style={{}}
              options={optionsOf(
                [...rules.map(({ name }) => name), ...Object.keys(BUILT_IN)],
                (name) => BUILT_IN[name] ?? name,
              )}
            />
            <SelectFilter
              name="outcome"
              label={t('outcome')}
              style={{}}
              options={optionsOf(Object.keys(OUTCOME_TONES) as Outcome[], outcomeText)}
            />
          </div>
          <nav aria-label={t('conversations')}>
            <Loaded query={query} rows={8}>
              {({ nextCursor }) => (
                <>
                  {items.length === 0 && <Nothing text={t(number || !latest ? 'noMatch' : 'noTexts')} />}
                  {items.map((text) => (
                    <Entry
                      key={text.id}
                      text={text}
                      current={latest && !isMasked(text.from) ? text.from === opened.data?.from : text.id === open}
                    />
                  ))}
                  <Pager next={nextCursor} />
                </>
              )}
            </Loaded>
          </nav>
        </div>
        <section className="chat">
          {open ? (
            <Chat id={open} close={() => setFilters({ text: undefined, number: undefined })} />
          ) : (
            <Nothing text={t('choose')} />
          )}
        </section>
      </Card>
      {hasHandset && <Handset />}
    </div>
  );
}
