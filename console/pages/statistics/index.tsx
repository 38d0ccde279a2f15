import { Nothing, Page } from '../../kit';

export default function Statistics() {
  return (
    <Page title="Statistics">
      <Nothing />
    </Page>
  );
}
