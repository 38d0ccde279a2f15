import { StopOutlined } from '@ant-design/icons';
import { useQuery } from '@tanstack/react-query';
import { Alert, Form, Input } from 'antd';
import { useState } from 'react';
import { Link } from 'react-router';
import {
  ActionButton,
  api,
  BulkButton,
  common,
  DialogButton,
  FormDialog,
  http,
  Loaded,
  NameSelect,
  queryString,
  useCategoryName,
  type Body,
  type Closable,
  type Item,
} from '../../kit';
import { LIVE } from './live';
import { t } from './texts';

type Hold = Body<'/v1/holds/{name}', 'put'>;
type Scope = Omit<Hold, 'note'>;

/** What waits within a hold's scope: messages, and the rows that running campaigns have yet to release. */
async function countWaiting(scope: Scope): Promise<number> {
  const [stats, running] = await Promise.all([
    http.GET('/v1/stats', { params: { query: scope } }),
    http.GET('/v1/campaigns', { params: { query: { status: 'running', client: scope.client, limit: 1000 } } }),
  ]);
  const { queued, scheduled } = stats.data!.byStatus;
  return running
    .data!.items.filter(
      ({ id, category }) => (scope.campaign ?? id) === id && (scope.category ?? category) === category,
    )
    .reduce((sum, { recipients, released, skipped }) => sum + recipients - released - skipped, queued + scheduled);
}

const useWaiting = (scope: Scope): number | undefined =>
  useQuery({ queryKey: ['waiting', scope], queryFn: () => countWaiting(scope), ...LIVE }).data;

function StopFields() {
  const form = Form.useFormInstance<Hold>();
  const count = useWaiting({ category: Form.useWatch('category', form), client: Form.useWatch('client', form) });
  return (
    <>
      <p className="touches">{count === undefined ? '…' : common('touches', { count })}</p>
      <p>{t('stopDetail')}</p>
      <Form.Item name="category" label={common('category')}>
        <NameSelect of="category" allowClear placeholder={t('allCategories')} />
      </Form.Item>
      <Form.Item name="client" label={common('client')}>
        <NameSelect of="client" allowClear placeholder={t('allClients')} />
      </Form.Item>
      <Form.Item name="note" label={t('note')}>
        <Input maxLength={500} />
      </Form.Item>
    </>
  );
}

function StopDialog({ close }: Closable) {
  // Trying again after a lost reply must not leave a second hold to lift.
  const [name] = useState(() => `stop-${Date.now().toString(36)}`);
  const submit = (body: Hold) => http.PUT('/v1/holds/{name}', { params: { path: { name } }, body });
  return (
    <FormDialog danger title={t('stop')} ok={t('stopNow')} submit={submit} close={close}>
      <StopFields />
    </FormDialog>
  );
}

export function EmergencyStop() {
  const { data } = api.useQuery('get', '/v1/holds', {}, LIVE);
  return (
    <>
      {data?.items.length === 0 && <span className="muted wide-only">{t('noHolds')}&ensp;</span>}
      <DialogButton danger icon={<StopOutlined aria-hidden />} dialog={(close) => <StopDialog close={close} />}>
        {t('stop')}
      </DialogButton>
    </>
  );
}

function HoldBanner({ hold: { name, note, ...scope } }: { hold: Item<'/v1/holds'> }) {
  const count = useWaiting(scope);
  const categoryName = useCategoryName();
  const named = [scope.category && categoryName(scope.category), scope.client, scope.campaign]
    .filter(Boolean)
    .join(' · ');
  const status = ['queued' as const, 'scheduled' as const];
  const banner = (
    <div className="hold">
      <div>
        <b>{named ? t('stoppedSome', { scope: named }) : t('stoppedAll')}</b>
        <div>
          {count !== undefined && (
            <Link to={`/messages?${queryString({ ...scope, status })}`}>{t('held', { n: count })}</Link>
          )}
          {note && <span className="muted"> · {note}</span>}
        </div>
      </div>
      <div className="row">
        <BulkButton
          danger
          action="cancel"
          filter={{ ...scope, status }}
          title={t('cancelHeldTitle')}
          detail={t('cancelHeldDetail')}
        >
          {t('cancelHeld')}
        </BulkButton>
        <ActionButton
          type="primary"
          confirm={{ title: t('lift'), detail: t('liftDetail'), count: () => countWaiting(scope) }}
          run={() => http.DELETE('/v1/holds/{name}', { params: { path: { name } } })}
        >
          {t('lift')}
        </ActionButton>
      </div>
    </div>
  );
  return <Alert type="error" showIcon title={banner} />;
}

export function Holds() {
  const query = api.useQuery('get', '/v1/holds', {}, LIVE);
  if (query.isPending) return null;
  return (
    <Loaded query={query}>{({ items }) => items.map((hold) => <HoldBanner key={hold.name} hold={hold} />)}</Loaded>
  );
}
