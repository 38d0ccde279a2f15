import { Nothing, Page } from '../../kit';

export default function Settings() {
  return (
    <Page title="Settings">
      <Nothing />
    </Page>
  );
}
