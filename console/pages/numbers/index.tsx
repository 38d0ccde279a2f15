import { Nothing, Page } from '../../kit';

export default function Numbers() {
  return (
    <Page title="Numbers">
      <Nothing />
    </Page>
  );
}
