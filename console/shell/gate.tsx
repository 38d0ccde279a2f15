import { useQuery } from '@tanstack/react-query';
import { App } from 'antd';
import { lazy, Suspense } from 'react';
import { useLocation } from 'react-router';
import { MeContext } from '../kit/me';
import { Loaded } from '../kit/states';
import { Layout } from './layout';
import { meQuery } from './who';

const SignIn = lazy(() => import('../sign-in'));
const LinkPage = lazy(() => import('../sign-in/link'));

/** The sign-in page stands in for any address, so that a link leads on to its page afterwards. */
export function Gate() {
  const query = useQuery(meQuery);
  const token = new URLSearchParams(useLocation().hash.slice(1)).get('link');
  if (token) {
    return (
      <Suspense>
        <LinkPage token={token} />
      </Suspense>
    );
  }
  if (query.data === undefined) return <Loaded query={query}>{() => null}</Loaded>;
  if (query.data === null) {
    return (
      <Suspense>
        <SignIn />
      </Suspense>
    );
  }
  return (
    <MeContext value={query.data}>
      {/* Open questions and shown secrets go with the session. */}
      <App key={query.data.name}>
        <Layout />
      </App>
    </MeContext>
  );
}
