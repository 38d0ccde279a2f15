import { useMutation } from '@tanstack/react-query';
import { Alert, Button, Form, Input } from 'antd';
import { useSearchParams } from 'react-router';
import { ApiError, http, refresh, type Body } from '../kit/api';
import { explain } from '../kit/states';
import { REQUIRED } from '../kit/texts';
import { Frame } from './frame';
import { t } from './texts';

function reasonOf(error: unknown): string {
  const { code, retryAfter = 0 } = error instanceof ApiError ? error.problem : {};
  if (code === 'too_many_attempts') return t('tooMany', { minutes: Math.ceil(retryAfter / 60) });
  return code === 'wrong_password' ? t('wrongPassword') : explain(error);
}

export default function SignIn() {
  const next = useSearchParams()[0].get('next');
  const signIn = useMutation({
    mutationFn: (body: Body<'/v1/session'>) => http.POST('/v1/session', { body }),
    // Temporal's UI sends its visitors here. No other address is followed, so that a link cannot lead elsewhere.
    onSuccess: () => (next?.startsWith('/temporal/') ? location.replace(next) : refresh()),
  });
  return (
    <Frame title={t('signIn')}>
      {signIn.error && <Alert showIcon type="error" title={reasonOf(signIn.error)} />}
      <Form layout="vertical" size="large" requiredMark={false} onFinish={signIn.mutate}>
        <Form.Item name="name" label={t('name')} rules={[{ ...REQUIRED[0], whitespace: true }]}>
          <Input autoComplete="username" autoCapitalize="none" maxLength={64} autoFocus />
        </Form.Item>
        <Form.Item name="password" label={t('password')} rules={REQUIRED}>
          <Input.Password autoComplete="current-password" />
        </Form.Item>
        <Button block type="primary" htmlType="submit" loading={signIn.isPending}>
          {t('signIn')}
        </Button>
      </Form>
      <p className="muted">
        {t('forgotten')} {t('firstTime')}
      </p>
    </Frame>
  );
}
