import { CloseOutlined, GlobalOutlined, LockOutlined, LogoutOutlined, MenuOutlined } from '@ant-design/icons';
import { Button } from 'antd';
import { lazy, Suspense, useState } from 'react';
import { Link, NavLink, Outlet, ScrollRestoration } from 'react-router';
import { useAction } from '../kit/actions';
import { http } from '../kit/api';
import { useMe } from '../kit/me';
import { switchLanguage } from '../kit/texts';
import logo from './logo.svg';
import { PAGES } from './pages';
import { t } from './texts';

const ChangePassword = lazy(() => import('../sign-in/change-password'));

export function LanguageButton() {
  return (
    <Button type="text" icon={<GlobalOutlined aria-hidden />} onClick={switchLanguage}>
      {t('otherLanguage')}
    </Button>
  );
}

function TopBar() {
  const { name, role = 'viewer', demo } = useMe();
  const signOut = useAction(() => http.DELETE('/v1/session'));
  const [changing, setChanging] = useState(false);
  return (
    <div className="top-bar">
      <div className="demo-note">
        {demo && (
          <>
            <b>{t('demo')}</b> <span className="wide-only">{t('demoHint')}</span>
          </>
        )}
      </div>
      <LanguageButton />
      <span className="who">
        {name} <span className="muted wide-only">· {t(role)}</span>
      </span>
      <Button
        type="text"
        icon={<LockOutlined aria-hidden />}
        title={t('changePassword')}
        aria-label={t('changePassword')}
        onClick={() => setChanging(true)}
      />
      <Suspense>{changing && <ChangePassword close={() => setChanging(false)} />}</Suspense>
      <Button
        type="text"
        icon={<LogoutOutlined aria-hidden />}
        title={t('signOut')}
        aria-label={t('signOut')}
        onClick={() => signOut.mutate()}
      />
    </div>
  );
}

export function Layout() {
  const [open, setOpen] = useState(false);
  const { timeZone = '' } = useMe();
  return (
    <div className="shell">
      <a className="skip" href="#page">
        {t('skip')}
      </a>
      <aside className={open ? 'side open' : 'side'}>
        <div className="brand">
          <Link to="/">
            <img src={logo} alt="" width={28} height={28} /> Postrider
          </Link>
          <button aria-label={t('menu')} aria-expanded={open} onClick={() => setOpen(!open)}>
            {open ? <CloseOutlined aria-hidden /> : <MenuOutlined aria-hidden />}
          </button>
        </div>
        <nav aria-label={t('menu')}>
          {PAGES.map(({ path, label, Icon, load }) => (
            <NavLink key={path} to={path} onClick={() => setOpen(false)} onPointerEnter={() => void load()}>
              <Icon aria-hidden /> {label}
            </NavLink>
          ))}
        </nav>
        <footer>
          <a href="/docs" target="_blank">
            {t('reference')}
          </a>
          <div>{t('zone', { zone: timeZone })}</div>
        </footer>
      </aside>
      <div className="beside">
        <TopBar />
        <main id="page" tabIndex={-1}>
          <Outlet />
        </main>
      </div>
      <ScrollRestoration getKey={({ pathname }) => pathname} />
    </div>
  );
}
