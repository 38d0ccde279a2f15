import { Button } from 'antd';
import { Link } from 'react-router';
import { Nothing } from '../kit/states';
import { t } from './texts';

export function NotFound() {
  return (
    <Nothing text={t('notFound')}>
      <Link to="/">{t('overview')}</Link>
    </Nothing>
  );
}

export function Broken() {
  return (
    <Nothing text={t('broken')}>
      <p className="muted">{t('brokenHint')}</p>
      <Button onClick={() => location.reload()}>{t('reload')}</Button>
    </Nothing>
  );
}
