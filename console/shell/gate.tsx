import { useQuery } from '@tanstack/react-query';
import { lazy, Suspense } from 'react';
import { useLocation } from 'react-router';
import { http, ME, queryClient, statusOf } from '../kit/api';
import { setZone } from '../kit/format';
import { MeContext, type Me } from '../kit/me';
import { Loaded } from '../kit/states';
import { Layout } from './layout';

const SignIn = lazy(() => import('../sign-in'));
const LinkPage = lazy(() => import('../sign-in/link'));

/** Null for someone who has not signed in. */
async function readMe(): Promise<Me | null> {
  try {
    const me: Me = (await http.GET('/v1/me')).data!;
    setZone(me.timeZone ?? 'Asia/Shanghai');
    return me;
  } catch (error) {
    if (statusOf(error) !== 401) throw error;
    // The next person to sign in may not be allowed what the last one saw.
    queryClient.removeQueries({ predicate: ({ queryKey }) => queryKey[1] !== ME[1] });
    return null;
  }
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
      <Layout />
    </MeContext>
  );
}
