import { Form, Input } from 'antd';
import { REQUIRED } from '../kit/texts';
import { t } from './texts';

export function NewPassword({ autoFocus }: { autoFocus?: boolean }) {
  const form = Form.useFormInstance();
  const isSame = (_: unknown, again?: string) =>
    again === form.getFieldValue('password') ? Promise.resolve() : Promise.reject(new Error(t('differs')));
  return (
    <>
      <Form.Item
        name="password"
        label={t('newPassword')}
        extra={t('length')}
        validateTrigger="onBlur"
        rules={[...REQUIRED, { min: 12, message: t('tooShort') }]}
      >
        <Input.Password autoComplete="new-password" autoFocus={autoFocus} />
      </Form.Item>
      <Form.Item name="again" label={t('again')} validateTrigger="onBlur" rules={[{ validator: isSame }]}>
        <Input.Password autoComplete="new-password" />
      </Form.Item>
    </>
  );
}
