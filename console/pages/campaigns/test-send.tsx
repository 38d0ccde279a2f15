import { Button, Form, Input } from 'antd';
import { useState } from 'react';
import { Link } from 'react-router';
import { api, formatPhone, formatTime, http, MessageStatus, NameSelect, REQUIRED, useAction } from '../../kit';
import { at, type Props } from './shared';
import { t } from './texts';

interface Fields {
  to: string;
  category: string;
}

function Outcome({ id }: { id: string }) {
  const { data } = api.useQuery('get', '/v1/messages/{id}', at({ id }), {
    refetchInterval: ({ state }) => !!state.data?.waitingFor && 1500,
  });
  if (!data) return null;
  return (
    <Link to={`/messages/${id}`}>
      {formatPhone(data.to)} <MessageStatus status={data.status} />
    </Link>
  );
}

export function TestSend({ campaign }: Props) {
  const [form] = Form.useForm<Fields>();
  const [sent, setSent] = useState<{ id: string }[]>([]);
  const send = useAction(
    async ({ to, category }: Fields) => {
      const body = { to: to.split(/[,，;；、]/).filter((one) => one.trim()), category };
      setSent((await http.POST('/v1/campaigns/{id}/test', { ...at(campaign), body })).data!.items);
    },
    { form },
  );
  return (
    <Form
      name="test"
      form={form}
      layout="vertical"
      requiredMark={false}
      disabled={campaign.recipients === 0}
      initialValues={{ category: campaign.category }}
      onFinish={send.mutate}
    >
      <p className="muted" style={{ marginTop: 0 }}>
        {t('testHint')}
      </p>
      <div className="fields">
        <Form.Item name="to" label={t('testTo')} rules={REQUIRED}>
          <Input type="tel" />
        </Form.Item>
        <Form.Item name="category" label={t('testCategory')}>
          <NameSelect of="category" />
        </Form.Item>
      </div>
      <div className="row" style={{ columnGap: 16 }}>
        <Button htmlType="submit" loading={send.isPending}>
          {t('testSend')}
        </Button>
        {sent.map(({ id }) => (
          <Outcome key={id} id={id} />
        ))}
        {campaign.testedAt && <span className="muted">{t('tested', { time: formatTime(campaign.testedAt) })}</span>}
      </div>
    </Form>
  );
}
