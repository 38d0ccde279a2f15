import { CheckOutlined } from '@ant-design/icons';
import { Alert, Card, type CardProps } from 'antd';
import { useNavigate } from 'react-router';
import {
  ActionButton,
  Can,
  common,
  formatPhone,
  http,
  Loaded,
  Nothing,
  Page,
  useCategoryName,
  type Reply,
} from '../../kit';
import { DraftButton } from './draft-dialog';
import { Recipients } from './recipients';
import { Start } from './schedule';
import { at, BACK, CampaignStatus, useList, type Props } from './shared';
import { TestSend } from './test-send';
import { t, waitText } from './texts';

function Step({ n, done, title, ...card }: CardProps & { n: number; done: boolean; title: string }) {
  const number = (
    <span className={done ? 'step-number done' : 'step-number'}>{done ? <CheckOutlined aria-hidden /> : n}</span>
  );
  return (
    <Card
      title={
        <>
          {number}
          {title}
        </>
      }
      {...card}
    />
  );
}

function Preview({ samples = [] }: { samples?: Reply<'/v1/campaigns/{id}/recipients'>['samples'] }) {
  return (
    <Card title={t('preview')}>
      <div className="stack">
        {samples.length === 0 && <Nothing text={t('noPreview')} />}
        {samples.map(({ text, row, to, characters, parts }) => (
          <div key={row} className="sample">
            <div className="bubble">{text}</div>
            <small className="muted">{t('sample', { row, to: formatPhone(to), characters, parts })}</small>
          </div>
        ))}
      </div>
    </Card>
  );
}

function Approval({ campaign }: Props) {
  const params = { ...at(campaign).params, query: { revision: campaign.revision } };
  const approve = (
    <ActionButton
      confirm={{
        title: t('approveTitle'),
        detail: <div className="bubble">{campaign.text}</div>,
        count: campaign.recipients,
      }}
      run={() => http.POST('/v1/campaigns/{id}/approve', { params })}
    >
      {t('approve')}
    </ActionButton>
  );
  return <Alert type="warning" showIcon title={waitText('approval')} action={approve} />;
}

export function Draft({ campaign }: Props) {
  const { name, text, category, recipients, testedAt, waitingFor, sendAt, ratePerSecond } = campaign;
  const list = useList(campaign);
  const navigate = useNavigate();
  const categoryName = useCategoryName();
  const remove = (
    <ActionButton
      danger
      confirm={{ title: t('deleteTitle'), count: recipients }}
      run={() => http.DELETE('/v1/campaigns/{id}', at(campaign)).then(() => navigate(BACK.to))}
    >
      {common('delete')}
    </ActionButton>
  );
  const edit = (
    <DraftButton
      size="small"
      from={campaign}
      ok={common('save')}
      save={(fields) => http.PUT('/v1/campaigns/{id}', { ...at(campaign), body: { ...fields, sendAt, ratePerSecond } })}
    >
      {common('edit')}
    </DraftButton>
  );
  return (
    <Page
      title={name}
      back={BACK}
      tag={<CampaignStatus campaign={campaign} />}
      hint={categoryName(category)}
      actions={remove}
    >
      {waitingFor === 'approval' && <Approval campaign={campaign} />}
      <div className="lopsided">
        <div className="stack">
          <Step n={1} done title={common('text')} extra={edit}>
            <div className="bubble">{text}</div>
          </Step>
          <Step n={2} done={recipients > 0} title={t('recipients')}>
            <Loaded query={list} rows={2}>
              {(loaded) => <Recipients campaign={campaign} list={loaded ?? undefined} />}
            </Loaded>
          </Step>
          <Can role="operator">
            <Step n={3} done={!!testedAt} title={t('test')}>
              <TestSend key={category} campaign={campaign} />
            </Step>
            <Step n={4} done={false} title={t('schedule')}>
              <Start campaign={campaign} />
            </Step>
          </Can>
        </div>
        <Preview samples={list.data?.samples} />
      </div>
    </Page>
  );
}
