// A customer's proof of notice, and their right to be forgotten.
import { Alert } from 'antd';
import { useState } from 'react';
import { ActionButton, api, Download, formatPhone, http, Loaded } from '../../kit';
import { t } from './texts';

async function countMessages(to: string): Promise<number> {
  let [count, cursor] = [0, undefined as string | undefined];
  do {
    const { data } = await http.GET('/v1/messages', { params: { query: { to, cursor, limit: 200 } } });
    count += data!.items.length + (data!.unreleased?.length ?? 0);
    cursor = data!.nextCursor;
  } while (cursor);
  return count;
}

function Erasure({ id }: { id: string }) {
  const query = api.useQuery(
    'get',
    '/v1/erasures/{id}',
    { params: { path: { id } } },
    { refetchInterval: ({ state }) => state.data?.status !== 'done' && 1000 },
  );
  return (
    <Loaded query={query} rows={1}>
      {({ status, problem, messages = 0, archivedMessages: archived = 0 }) =>
        status === 'done' ? (
          <Alert showIcon type="success" title={t('erased', { messages, archived })} />
        ) : (
          <Alert showIcon type={problem ? 'warning' : 'info'} title={t('erasing')} description={problem} />
        )
      }
    </Loaded>
  );
}

export function Records({ number }: { number: string }) {
  const [erasure, setErasure] = useState<string>();
  return (
    <section className="stack" style={{ gap: 8 }}>
      <h2>{t('records')}</h2>
      <span className="muted">{t('proofHint')}</span>
      <div className="row">
        <Download path="/v1/proof" query={{ number }}>
          {t('proof')}
        </Download>
        <ActionButton
          danger
          needs="admin"
          confirm={{
            title: t('eraseTitle', { number: formatPhone(number) }),
            detail: t('eraseDetail'),
            count: () => countMessages(number),
          }}
          run={async () => setErasure((await http.POST('/v1/erasures', { body: { number } })).data!.id)}
        >
          {t('erase')}
        </ActionButton>
      </div>
      {erasure && <Erasure id={erasure} />}
    </section>
  );
}
