import { Nothing, Page } from '../../kit';

export default function Overview() {
  return (
    <Page title="Overview">
      <Nothing />
    </Page>
  );
}
