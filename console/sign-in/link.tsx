import { useQuery } from '@tanstack/react-query';
import { Button, Form, Input } from 'antd';
import { useAction } from '../kit/actions';
import { http, statusOf } from '../kit/api';
import { Loaded } from '../kit/states';
import { REQUIRED } from '../kit/texts';
import { Frame } from './frame';
import { NewPassword } from './new-password';
import { t } from './texts';

interface Values {
  name: string;
  password: string;
}

function PasswordForm({ token, name }: { token: string; name: string | null }) {
  const [form] = Form.useForm<Values>();
  const save = useAction(
    async ({ name, password }: Values) => {
      await http.POST('/v1/session/link', { body: { token, name: name.trim(), password } });
      // A fresh page keeps nothing of whoever was signed in before, and leaves the link out of the history.
      location.replace('/');
    },
    { form },
  );
  return (
    <Form
      form={form}
      layout="vertical"
      size="large"
      requiredMark={false}
      initialValues={{ name }}
      onFinish={save.mutate}
    >
      <Form.Item name="name" label={t('name')} extra={!name && t('ownName')} rules={REQUIRED}>
        <Input
          autoComplete="username"
          autoCapitalize="none"
          readOnly={!!name}
          variant={name ? 'filled' : undefined}
          autoFocus={!name}
        />
      </Form.Item>
      <NewPassword autoFocus={!!name} />
      <Button block type="primary" htmlType="submit" loading={save.isPending || save.isSuccess}>
        {t('enter')}
      </Button>
    </Form>
  );
}

/** What a one-time link opens. */
export default function LinkPage({ token }: { token: string }) {
  const link = useQuery({
    queryKey: ['link', token],
    queryFn: async () => (await http.POST('/v1/session/link/check', { body: { token } })).data!,
    // Asking again once it has been used would call it expired.
    staleTime: 'static',
  });
  if (statusOf(link.error) === 410) {
    return (
      <Frame title={t('expired')}>
        <p className="muted">{t('expiredHint')}</p>
        <Button block size="large" href="/">
          {t('toSignIn')}
        </Button>
      </Frame>
    );
  }
  return (
    <Frame title={t(link.data?.name === null ? 'first' : 'choose')}>
      <Loaded query={link}>{({ name }) => <PasswordForm token={token} name={name} />}</Loaded>
    </Frame>
  );
}
