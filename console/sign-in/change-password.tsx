import { Form, Input } from 'antd';
import { http, type Body } from '../kit/api';
import { FormDialog, type Closable } from '../kit/dialogs';
import { REQUIRED } from '../kit/texts';
import { NewPassword } from './new-password';
import { t } from './texts';

const submit = ({ current, password }: Body<'/v1/me/password', 'put'>) =>
  http.PUT('/v1/me/password', { body: { current, password } });

export default function ChangePassword({ close }: Closable) {
  return (
    <FormDialog title={t('change')} hint={t('changeHint')} done={t('changed')} submit={submit} close={close}>
      <Form.Item name="current" label={t('current')} rules={REQUIRED}>
        <Input.Password autoComplete="current-password" autoFocus />
      </Form.Item>
      <NewPassword />
    </FormDialog>
  );
}
