import { Nothing, Page } from '../../kit';

export default function Campaigns() {
  return (
    <Page title="Campaigns">
      <Nothing />
    </Page>
  );
}
