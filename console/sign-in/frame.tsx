import { useEffect, type ReactNode } from 'react';
import { LanguageButton } from '../shell/layout';
import logo from '../shell/logo.svg';
import './sign-in.css';
import { t } from './texts';

export function Frame({ title, children }: { title: string; children: ReactNode }) {
  useEffect(() => void (document.title = `${title} · Postrider`), [title]);
  return (
    <main className="sign-in">
      <header>
        <div>
          <img src={logo} alt="" width={40} height={40} /> Postrider
        </div>
        {t('tagline')}
      </header>
      <section>
        <div className="heading">
          <h1>{title}</h1>
          <LanguageButton />
        </div>
        {children}
      </section>
    </main>
  );
}
