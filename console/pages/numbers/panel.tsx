import { Descriptions, Drawer } from 'antd';
import { Link } from 'react-router';
import { api, Can, common, DialogButton, formatPhone, Loaded, PlainTable, reasonText, type Closable } from '../../kit';
import { BlockDialog, CarrierDialog, Lift, Unblock, type Known } from './actions';
import { FACTS, type Fact } from './facts';
import { Records } from './records';
import { t } from './texts';

const SHOWN: Fact[] = ['standing', 'carrier', 'failedAt', 'barredAt', 'liftedAt', 'answer', 'note'];

/** `asked` is the number as it was typed, which is whole for a viewer too. */
function Details({ known, asked }: { known: Known; asked: string }) {
  const { number, blocked, barred, failures } = known;
  const encoded = encodeURIComponent(asked);
  return (
    <div className="stack number-panel">
      <nav className="row" style={{ gap: 16 }}>
        <Link to={`/messages?to=${encoded}`}>{t('messages')}</Link>
        <Link to={`/inbox?number=${encoded}`}>{t('conversation')}</Link>
        <Link to={`/inbox/subscriptions?number=${encoded}`}>{t('subscriptions')}</Link>
      </nav>
      <Descriptions
        bordered
        size="small"
        column={1}
        items={SHOWN.map((key) => ({ key, label: FACTS[key].title, children: FACTS[key].of(known) })).filter(
          ({ children }) => !!children,
        )}
      />
      <div className="row">
        <DialogButton dialog={(close) => <CarrierDialog known={known} close={close} />}>{common('edit')}</DialogButton>
        {barred && <Lift number={number} />}
        {blocked ? (
          <Unblock number={number} />
        ) : (
          <DialogButton danger dialog={(close) => <BlockDialog known={known} close={close} />}>
            {t('block')}
          </DialogButton>
        )}
      </div>
      <section className="stack" style={{ gap: 8 }}>
        <h2>{t('history')}</h2>
        {failures.length === 0 ? (
          <span className="muted">{t('noFailures')}</span>
        ) : (
          <PlainTable
            size="small"
            rowKey={({ month, cause }) => month + cause}
            dataSource={failures.toReversed()}
            columns={[
              { title: t('month'), dataIndex: 'month' },
              { title: t('cause'), render: (_, { cause }) => reasonText(cause) },
              { title: t('failures'), dataIndex: 'failures', align: 'right' },
            ]}
          />
        )}
      </section>
      <Can role="operator">
        <Records number={number} />
      </Can>
    </div>
  );
}

export function NumberPanel({ number, close }: Closable & { number: string }) {
  const query = api.useQuery('get', '/v1/numbers/{number}', { params: { path: { number } } });
  return (
    <Drawer open size={480} title={formatPhone(query.data?.number ?? number)} onClose={close}>
      <Loaded query={query}>{(known) => <Details known={known} asked={number} />}</Loaded>
    </Drawer>
  );
}
