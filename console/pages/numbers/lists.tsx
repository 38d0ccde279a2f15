import { App, Card } from 'antd';
import type { ReactNode } from 'react';
import { useLocation } from 'react-router';
import {
  ActionButton,
  api,
  COLORS,
  common,
  DialogButton,
  Download,
  http,
  IN_ROW,
  keyed,
  Loaded,
  NumberLink,
  PagedTable,
  reasonText,
  Tile,
  Toolbar,
  useCursor,
} from '../../kit';
import { Chart } from '../../kit/chart';
import { BlockDialog, CarrierDialog, Lift, Unblock, type Known } from './actions';
import { FACTS, type Fact } from './facts';
import { AnswerDialog, BlockListDialog, ExportDialog } from './files';
import { t } from './texts';

interface ListProps {
  list: 'failing' | 'barred' | 'blocked' | 'ported';
  facts: Fact[];
  action?: (known: Known) => ReactNode;
  children: ReactNode;
}

function List({ list, facts, action, children }: ListProps) {
  const cursor = useCursor();
  const here = useLocation().pathname + (cursor ? `?cursor=${cursor}` : '');
  const query = api.useQuery('get', '/v1/numbers', { params: { query: { list, cursor, limit: 20 } } });
  return (
    <Card className="flush">
      <Toolbar actions={children}>
        <span className="muted">{t(`${list}Hint`)}</span>
      </Toolbar>
      <PagedTable
        query={keyed(query)}
        empty={t(`${list}Empty`)}
        columns={[
          { title: common('number'), width: 170, render: (_, { number }) => <NumberLink number={number} to={here} /> },
          ...facts.map((name) => ({
            title: FACTS[name].title,
            render: (known: Known) => FACTS[name].of(known) || <span className="muted">–</span>,
          })),
          ...(action ? [{ align: 'right' as const, render: action }] : []),
        ]}
      />
    </Card>
  );
}

const CAUSES = { handset_off: COLORS.warn, suspended: COLORS.waiting, vacant: COLORS.bad };

function Report() {
  const query = api.useQuery('get', '/v1/numbers/report', {}, { staleTime: 60_000 });
  return (
    <Loaded query={query}>
      {({ byCause, months }) => (
        <div className="number-report">
          <div className="tiles">
            {Object.entries(byCause).map(([cause, { numbers, failures }]) => (
              <Tile key={cause} label={reasonText(cause)} value={numbers} note={t('sixMonths', { count: failures })} />
            ))}
          </div>
          <Card title={t('byMonth')}>
            <Chart
              height={190}
              label={t('byMonth')}
              labels={months.map(({ month }) => month)}
              series={Object.entries(CAUSES).map(([cause, color]) => ({
                name: reasonText(cause),
                color,
                kind: 'bar',
                values: months.map((month) => month.byCause[cause]?.numbers ?? 0),
              }))}
            />
          </Card>
        </div>
      )}
    </Loaded>
  );
}

export function Failing() {
  return (
    <>
      <Report />
      <List list="failing" facts={['carrier', 'standing', 'lastCause', 'failures', 'failedAt']}>
        <Download path="/v1/numbers/report.csv" />
      </List>
    </>
  );
}

export function Barred() {
  const { message } = App.useApp();
  const post = async (dryRun: 'true' | 'false') =>
    (await http.POST('/v1/numbers/review', { params: { query: { dryRun } } })).data!;
  const count = async () => (await post('true')).waiting!;
  const review = async () => void message.success(t('reviewed', await post('false')));
  return (
    <List
      list="barred"
      facts={['carrier', 'lastCause', 'barredAt', 'answer']}
      action={({ number }) => <Lift number={number} {...IN_ROW} />}
    >
      <ActionButton confirm={{ title: t('reviewTitle'), detail: t('reviewDetail'), count, atMost: true }} run={review}>
        {t('review')}
      </ActionButton>
      <DialogButton dialog={(close) => <ExportDialog close={close} />}>{t('exportBarred')}</DialogButton>
      <DialogButton dialog={(close) => <AnswerDialog close={close} />}>{t('importAnswer')}</DialogButton>
    </List>
  );
}

export function Blocked() {
  return (
    <List list="blocked" facts={['carrier', 'note']} action={({ number }) => <Unblock number={number} {...IN_ROW} />}>
      <DialogButton dialog={(close) => <BlockListDialog close={close} />}>{t('importBlocks')}</DialogButton>
      <DialogButton type="primary" dialog={(close) => <BlockDialog close={close} />}>
        {t('blockOne')}
      </DialogButton>
    </List>
  );
}

export function Ported() {
  return (
    <List
      list="ported"
      facts={['carrier', 'note']}
      action={(known) => (
        <DialogButton {...IN_ROW} dialog={(close) => <CarrierDialog known={known} close={close} />}>
          {common('edit')}
        </DialogButton>
      )}
    >
      <DialogButton type="primary" dialog={(close) => <CarrierDialog close={close} />}>
        {t('addPorted')}
      </DialogButton>
    </List>
  );
}
