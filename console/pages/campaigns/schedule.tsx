import { Button, DatePicker, Form, InputNumber, Modal, type FormInstance, type FormProps } from 'antd';
import type { Dayjs } from 'dayjs';
import { useState, type ReactNode } from 'react';
import { Can, common, formatDuration, formatTime, http, instantOf, useAction, useConfirm, wallClock } from '../../kit';
import { at, type Props } from './shared';
import { t, type Campaign } from './texts';

interface Fields {
  sendAt?: Dayjs | null;
  ratePerSecond?: number | null;
}

async function saveSchedule(campaign: Campaign, { sendAt, ratePerSecond = null }: Fields): Promise<Campaign> {
  const body = { sendAt: sendAt ? instantOf(sendAt) : null, ratePerSecond };
  return (await http.POST('/v1/campaigns/{id}/schedule', { ...at(campaign), body })).data!;
}

function ScheduleForm({
  campaign,
  children,
  ...form
}: Props & Omit<FormProps<Fields>, 'children'> & { form: FormInstance<Fields>; children?: ReactNode }) {
  const { sendAt, ratePerSecond, released } = campaign;
  return (
    <Form
      name="schedule"
      layout="vertical"
      initialValues={{ sendAt: sendAt && wallClock(sendAt), ratePerSecond }}
      {...form}
    >
      <div className="fields">
        <Form.Item name="sendAt" label={t('sendAt')} hidden={released > 0}>
          <DatePicker
            showTime={{ format: 'HH:mm' }}
            format="YYYY-MM-DD HH:mm"
            // Its "Now" would be the browser's, and not the platform's.
            showNow={false}
            needConfirm={false}
            minDate={wallClock().startOf('day')}
            placeholder={t('atOnce')}
            style={{ width: '100%' }}
          />
        </Form.Item>
        <Form.Item name="ratePerSecond" label={t('pace')}>
          <InputNumber min={0.01} placeholder={t('fullSpeed')} style={{ width: '100%' }} />
        </Form.Item>
      </div>
      {children}
    </Form>
  );
}

export function Start({ campaign }: Props) {
  const [form] = Form.useForm<Fields>();
  const ask = useConfirm();
  const save = useAction(() => saveSchedule(campaign, form.getFieldsValue()), { form, done: common('saved') });
  const start = useAction(() => http.POST('/v1/campaigns/{id}/start', at(campaign)));
  const review = useAction(
    async (fields: Fields) => {
      const { name, testedAt } = await saveSchedule(campaign, fields);
      const { accepted, samples, opensAt, expectedSeconds } = (
        await http.GET('/v1/campaigns/{id}/recipients', at(campaign))
      ).data!;
      const facts = [
        opensAt ? t('beginsAt', { time: formatTime(opensAt) }) : t('beginsNow'),
        expectedSeconds === undefined
          ? t('noChannel')
          : t('takes', { time: formatDuration(Math.max(1, expectedSeconds) * 1000) }),
        testedAt ? '' : t('untested'),
      ];
      const detail = (
        <>
          <div className="bubble">{samples[0]?.text}</div>
          <p>{facts.join(' ')}</p>
        </>
      );
      const question = { title: t('startTitle', { name }), count: accepted, detail, ok: t('start'), danger: false };
      void ask(question).then((agreed) => agreed && start.mutate());
    },
    { form },
  );
  const isReady = campaign.recipients > 0 && campaign.waitingFor !== 'approval';
  return (
    <ScheduleForm campaign={campaign} form={form} onFinish={review.mutate}>
      <div className="row">
        <Button type="primary" htmlType="submit" disabled={!isReady} loading={review.isPending || start.isPending}>
          {t('review')}
        </Button>
        <Button loading={save.isPending} onClick={() => save.mutate()}>
          {t('saveSchedule')}
        </Button>
      </div>
    </ScheduleForm>
  );
}

function RescheduleDialog({ campaign, close }: Props & { close: () => void }) {
  const [form] = Form.useForm<Fields>();
  const save = useAction((fields: Fields) => saveSchedule(campaign, fields).then(close), { form });
  return (
    <Modal
      open
      title={t('reschedule')}
      onCancel={close}
      onOk={form.submit}
      okText={common('save')}
      confirmLoading={save.isPending}
    >
      <ScheduleForm campaign={campaign} form={form} onFinish={save.mutate} />
    </Modal>
  );
}

export function Reschedule({ campaign }: Props) {
  const [open, setOpen] = useState(false);
  return (
    <Can role="operator">
      <Button size="small" onClick={() => setOpen(true)}>
        {t('reschedule')}
      </Button>
      {open && <RescheduleDialog campaign={campaign} close={() => setOpen(false)} />}
    </Can>
  );
}
