import { Nothing, Page } from '../../kit';

export default function Inbox() {
  return (
    <Page title="Inbox">
      <Nothing />
    </Page>
  );
}
