import { useQuery } from '@tanstack/react-query';
import { App } from 'antd';
import { lazy, Suspense } from 'react';
import { useLocation } from 'react-router';
import { http, ME, orNull, queryClient } from '../kit/api';
import { setZone } from '../kit/format';
import { MeContext, type Me } from '../kit/me';
import { Loaded } from '../kit/states';
import { Layout } from './layout';

const SignIn = lazy(() => import('../sign-in'));
const LinkPage = lazy(() => import('../sign-in/link'));

/** Null for someone who has not signed in. */
async function readMe(): Promise<Me | null> {
  const me = await orNull<Me>(401, http.GET('/v1/me'));
  if (me) setZone(me.timeZone ?? 'Asia/Shanghai');
  // The next person, who may have signed in on another tab, may not be allowed what the last one saw.
  const last = queryClient.getQueryData<Me | null>(ME);
  if (last && last.name !== me?.name) queryClient.removeQueries({ predicate: ({ queryKey }) => queryKey[1] !== ME[1] });
  return me;
}

const meQuery = { queryKey: ME, queryFn: readMe, staleTime: 10_000 };
// Asked while the page's code is still on its way.
void queryClient.prefetchQuery(meQuery);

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
