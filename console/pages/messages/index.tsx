import { Nothing, Page } from '../../kit';

export default function Messages() {
  return (
    <Page title="Messages">
      <Nothing />
    </Page>
  );
}
