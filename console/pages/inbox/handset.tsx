import { ArrowUpOutlined } from '@ant-design/icons';
import { AutoComplete, Button, Input } from 'antd';
import { Fragment, useState } from 'react';
import { api, http, Loaded, useAction } from '../../kit';
import { OutcomeTag } from './chat';
import { t } from './texts';

/** The demo binds these to accounts. */
const NUMBERS = ['13900000001', '18600000001', '18900000001'];

/** A customer's side of the conversation, through the demo's simulated carriers. */
export function Handset() {
  const [from, setFrom] = useState(NUMBERS[0]!);
  const [draft, setDraft] = useState('');
  const rules = api.useQuery('get', '/v1/keywords').data?.items ?? [];
  const whole = from.length >= 11;
  const query = api.useQuery(
    'get',
    '/v1/inbound',
    { params: { query: { number: from, limit: 10 } } },
    { enabled: whole, refetchInterval: 1000 },
  );
  const send = useAction((text: string) => http.POST('/v1/demo/texts', { body: { from, text } }));
  function submit(event: React.SyntheticEvent): void {
    event.preventDefault();
    if (draft.trim()) send.mutate(draft, { onSuccess: () => setDraft('') });
  }
  return (
    <section className="handset" aria-label={t('handset')}>
      <header>
        <h2>{t('handset')}</h2>
        <AutoComplete
          size="small"
          aria-label={t('from')}
          value={from}
          onChange={setFrom}
          options={NUMBERS.map((value) => ({ value }))}
        />
      </header>
      <div className="lines" role="log" aria-label={t('handset')} tabIndex={0}>
        <div>
          <small className="muted">
            {t('handsetHint')} {t('repeated')}
          </small>
          {whole && (
            <Loaded query={query} rows={2}>
              {({ items }) =>
                items.toReversed().map(({ id, text, reply, outcome }) => (
                  <Fragment key={id}>
                    <div className="line own">
                      <div className="bubble">{text}</div>
                      {!reply && <OutcomeTag outcome={outcome} />}
                    </div>
                    {(reply?.status === 'sent' || reply?.status === 'delivered') && (
                      <div className="bubble">{reply.text}</div>
                    )}
                  </Fragment>
                ))
              }
            </Loaded>
          )}
        </div>
      </div>
      <div className="row words">
        {[...rules.map(({ words, description }) => [words[0], description]), ['TD', t('stop')], ['HF', t('start')]].map(
          ([word = '', title]) => (
            <Button key={word} size="small" shape="round" title={title} onClick={() => send.mutate(word)}>
              {word}
            </Button>
          ),
        )}
      </div>
      <form onSubmit={submit}>
        <Input
          aria-label={t('typeText')}
          placeholder={t('typeText')}
          maxLength={500}
          value={draft}
          onChange={({ target }) => setDraft(target.value)}
        />
        <Button
          type="primary"
          shape="circle"
          htmlType="submit"
          aria-label={t('send')}
          loading={send.isPending}
          icon={<ArrowUpOutlined aria-hidden />}
        />
      </form>
    </section>
  );
}
