import { Route, Routes, useParams } from 'react-router';
import { api, Loaded } from '../../kit';
import { Draft } from './draft';
import { List } from './list';
import { Progress } from './progress';
import { at, hasEnded } from './shared';
import './style.css';

function One() {
  const { id = '' } = useParams();
  const query = api.useQuery('get', '/v1/campaigns/{id}', at({ id }), {
    refetchInterval: ({ state: { data } }) => !!data && (data.status === 'draft' || hasEnded(data) ? 5000 : 1000),
  });
  return (
    <Loaded query={query} rows={8}>
      {(campaign) =>
        campaign.status === 'draft' ? <Draft key={id} campaign={campaign} /> : <Progress key={id} campaign={campaign} />
      }
    </Loaded>
  );
}

export default function Campaigns() {
  return (
    <Routes>
      <Route index element={<List />} />
      <Route path=":id/*" element={<One />} />
    </Routes>
  );
}
