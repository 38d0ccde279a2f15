import { http, ME, orNull, queryClient } from '../kit/api';
import { setZone } from '../kit/format';
import type { Me } from '../kit/me';

/** Null for someone who has not signed in. */
async function readMe(): Promise<Me | null> {
  const me = await orNull<Me>(401, http.GET('/v1/me'));
  if (me) setZone(me.timeZone ?? 'Asia/Shanghai');
  // The next person, who may have signed in on another tab, may not be allowed what the last one saw.
  const last = queryClient.getQueryData<Me | null>(ME);
  if (last && last.name !== me?.name) queryClient.removeQueries({ predicate: ({ queryKey }) => queryKey[1] !== ME[1] });
  return me;
}

export const meQuery = { queryKey: ME, queryFn: readMe, staleTime: 10_000 };
// Asked while the page's code is still on its way.
void queryClient.prefetchQuery(meQuery);
