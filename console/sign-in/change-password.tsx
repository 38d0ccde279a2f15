import { Form, Input, Modal } from 'antd';
import { useAction } from '../kit/actions';
import { http, type Body } from '../kit/api';
import { common } from '../kit/texts';
import { NewPassword, REQUIRED } from './new-password';
import { t } from './texts';

type Values = Body<'/v1/me/password', 'put'>;

export default function ChangePassword({ onClose }: { onClose: () => void }) {
  const [form] = Form.useForm<Values>();
  const save = useAction(
    ({ current, password }: Values) => http.PUT('/v1/me/password', { body: { current, password } }).then(onClose),
    { form, done: t('changed') },
  );
  return (
    <Modal
      open
      width={420}
      title={t('change')}
      okText={common('save')}
      okButtonProps={{ htmlType: 'submit', form: 'own' }}
      confirmLoading={save.isPending}
      onCancel={onClose}
    >
      <p className="muted">{t('changeHint')}</p>
      <Form name="own" form={form} layout="vertical" requiredMark={false} onFinish={save.mutate}>
        <Form.Item name="current" label={t('current')} rules={[REQUIRED]}>
          <Input.Password autoComplete="current-password" autoFocus />
        </Form.Item>
        <NewPassword />
      </Form>
    </Modal>
  );
}
